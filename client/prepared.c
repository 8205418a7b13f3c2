#include "client/prepared.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/smoothing.h"
#include "dsp/statistics.h"

static bool prepare_samples(const Workunit *workunit, Prepared *prepared, Error *error) {
    prepared->samples = allocate_aligned(workunit->header.sample_count, sizeof(Sample), error);
    if (!prepared->samples) return false;
    workunit_unpack(workunit, prepared->samples);
    if (!smooth_baseline(&workunit->header, prepared->samples, error)) return false;
    prepared->sample_power = mean_power(prepared->samples, workunit->header.sample_count);
    return true;
}

bool prepare_workunit(const Workunit *workunit, Prepared *prepared, Error *error) {
    *prepared = (Prepared){.workunit = workunit, .header = &workunit->header};
    if (plan_create(prepared->header, &prepared->plan, error) &&
        (prepared->plan.pair_count == 0 || prepare_samples(workunit, prepared, error)))
        return true;
    prepared_free(prepared);
    return false;
}

void prepared_free(Prepared *prepared) {
    plan_free(&prepared->plan);
    free(prepared->samples);
    *prepared = (Prepared){0};
}

Turn prepared_chirp(const Prepared *prepared, double drift_rate) {
    double sample_rate = prepared->header->sample_rate;
    // Official results de-chirp at the rate rounded to single precision.
    return turn_from(to_single(drift_rate) / (2 * sample_rate * sample_rate));
}
