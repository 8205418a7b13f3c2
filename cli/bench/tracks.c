// The track search, on a synthetic workunit with signals in it.
#include "base/clock.h"
#include "cli/bench/sections.h"
#include "cli/bench/trial.h"
#include "client/plain_screen.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

static const double DRIFT_LIMIT = 4; // Hz/s

static bool add_row(const Trial *trial, const SearchTally *tally, double processor, json_t *sheet,
                    Error *error) {
    const TrackPlan *plan = &trial->prepared.plan.tracks;
    return sheet_add(sheet, "tracks", error, "{si sf sf sf sf sf}", "spectra", (int)plan->spectra,
                     "million_tracks", track_plan_size(plan) / 1e6, "seconds", tally->track_seconds,
                     "host_CPU_seconds", processor, "sums_seconds", tally->track_sum_seconds, "Gtrack/s",
                     track_plan_size(plan) / tally->track_sum_seconds / 1e9);
}

bool bench_tracks(const WorkunitBench *bench, json_t *sheet, Error *error) {
    Trial trial = {0};
    Result expected = {0}, found = {0};
    SearchTally tally;
    Screen *plain = plain_screen_create(error);
    bool done = plain && synth_begin(&trial.workunit, bench->sample_count, 0, DRIFT_LIMIT, error);
    if (done) settings_add_tracks(&trial.workunit.header.settings, DRIFT_LIMIT, 0, true);
    // The first search on the screen is the check, and warms it.
    done = done && trial_finish(&trial, true, error) &&
           trial_search(&trial, plain, &expected, &tally, error) &&
           trial_search(&trial, bench->screen, &found, &tally, error) &&
           (results_are_identical(&found, &expected) ||
            FAIL(error, ERROR_DEVICE, "%s and plain C find different tracks", bench->screen->name));
    result_free(&found);
    double processor = cpu_seconds();
    done = done && trial_search(&trial, bench->screen, &found, &tally, error) &&
           add_row(&trial, &tally, cpu_seconds() - processor, sheet, error);
    if (plain) plain->destroy(plain);
    result_free(&found);
    result_free(&expected);
    trial_free(&trial);
    return done || FAIL_IN(error, "tracks");
}
