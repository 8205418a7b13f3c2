#include "cli/bench/trial.h"

#include "client/plain_screen.h"
#include "workunits/synth.h"

enum { SEED = 1 };
static const double CHECKED_DRIFT_LIMIT = 1;

bool trial_finish(Trial *trial, bool with_signals, Error *error) {
    trial->workunit.header.settings.max_signals = MAX_SIGNALS;
    Injection signals[INJECTION_KINDS];
    for (int kind = 0; kind < INJECTION_KINDS; kind++)
        signals[kind] = injection_default(kind, &trial->workunit.header);
    return synth_finish(&trial->workunit, SEED, signals, with_signals ? INJECTION_KINDS : 0, error) &&
           prepare_workunit(&trial->workunit, &trial->prepared, error);
}

void trial_free(Trial *trial) {
    prepared_free(&trial->prepared);
    workunit_free(&trial->workunit);
}

bool trial_search(const Trial *trial, Screen *screen, Result *result, SearchTally *tally, Error *error) {
    SearchState state = {0};
    *tally = (SearchTally){0};
    SearchOutcome outcome = search_run(&trial->prepared, screen, &(SearchOptions){0}, &state, tally, error);
    *result = state.result;
    if (outcome != SEARCH_DONE) return false;
    return tally->faults == 0 ||
           FAIL(error, ERROR_DEVICE, "%s got %zu stripes wrong", screen->name, tally->faults);
}

bool check_screen(Screen *screen, double angle_range, Error *error) {
    Trial trial = {0};
    Result found = {0}, expected = {0};
    SearchTally tally;
    Screen *plain = plain_screen_create(error);
    bool right = plain &&
                 synth_begin(&trial.workunit, MIN_SAMPLES, angle_range, CHECKED_DRIFT_LIMIT, error) &&
                 trial_finish(&trial, true, error) && trial_search(&trial, plain, &expected, &tally, error) &&
                 trial_search(&trial, screen, &found, &tally, error) &&
                 (results_are_identical(&found, &expected) ||
                  FAIL(error, ERROR_DEVICE, "%s and plain C find different signals", screen->name));
    if (plain) plain->destroy(plain);
    result_free(&found);
    result_free(&expected);
    trial_free(&trial);
    return right;
}
