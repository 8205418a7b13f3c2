#include "candidates/observation.h"

#include <string.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "candidates/path.h"
#include "client/locate.h"
#include "dsp/statistics.h"
#include "workunits/identity.h"

bool prepare_for_figures(const Workunit *workunit, Prepared *prepared, Error *error) {
    if (!prepare_workunit(workunit, prepared, error)) return false;
    if (prepared->samples) return true;
    prepared->samples = allocate_aligned(workunit->header.sample_count, sizeof(Sample), error);
    if (!prepared->samples) return false;
    workunit_unpack(workunit, prepared->samples);
    prepared->sample_power = mean_power(prepared->samples, searched_samples(&workunit->header));
    return true;
}

static bool check_places(const Observation *observation, Error *error) {
    const Prepared *prepared = &observation->prepared;
    for (size_t i = 0; i < observation->result.count; i++) {
        Location location;
        if (observation->result.signals[i].kind == TRACK) continue;
        if (!locate_signal(prepared->header, &prepared->plan, &observation->result.signals[i], &location,
                           error))
            return FAIL_IN(error, "signal %zu", i + 1);
    }
    return true;
}

bool observation_read_files(const char *workunit_path, const char *result_path, Observation *observation,
                            Error *error) {
    *observation = (Observation){0};
    if (strcmp(workunit_path, "-") == 0 && strcmp(result_path, "-") == 0)
        return FAIL(error, ERROR_INPUT, "only one of the workunit and the result can be standard input");
    Header stated;
    if (!workunit_read(workunit_path, &observation->workunit, error) ||
        !result_read(result_path, &stated, &observation->result, error))
        return false;
    bool same = same_workunit(&observation->workunit.header, &stated, error);
    header_free(&stated);
    return same || FAIL_IN(error, "%s is not a result of %s", input_file_name(result_path),
                           input_file_name(workunit_path));
}

bool observation_read(const char *workunit_path, const char *result_path, Observation *observation,
                      Error *error) {
    if (!observation_read_files(workunit_path, result_path, observation, error)) return false;
    if (!prepare_for_figures(&observation->workunit, &observation->prepared, error))
        return FAIL_IN(error, "%s", input_file_name(workunit_path));
    return check_places(observation, error) || FAIL_IN(error, "%s", input_file_name(result_path));
}

void observation_free(Observation *observation) {
    prepared_free(&observation->prepared);
    workunit_free(&observation->workunit);
    result_free(&observation->result);
}
