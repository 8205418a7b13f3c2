#include "cli/bench/yardstick.h"

#include <math.h>
#include <stdlib.h>

#include "base/os/process.h"
#include "base/text.h"

static bool add_length(const char *program, const LengthPlan *at, double *seconds, Error *error) {
    ShortText length = number_to_text(at->length), count = number_to_text(at->spectra), answer;
    if (!program_run((const char *[]){program, length.text, count.text, NULL}, answer.text,
                     sizeof answer.text, error))
        return false;
    *seconds += (double)at->pair_count * strtod(answer.text, NULL);
    return true;
}

bool yardstick_seconds(const Plan *plan, double *seconds, Error *error) {
    char *program = program_beside_this("starsift-yardstick");
    *seconds = program ? 0 : NAN;
    bool timed = true;
    for (size_t log_length = 0; program && timed && log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        timed = !at->pair_count || add_length(program, at, seconds, error);
    }
    free(program);
    return timed;
}
