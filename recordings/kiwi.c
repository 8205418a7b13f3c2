// The first stamps are often left over from the receiver's previous listener, and one with no GPS makes its
// own up. So a stamp is believed only as one of several that agree with the count of samples.
#include "recordings/kiwi.h"

#include <math.h>

#include "recordings/little_endian.h"
#include "recordings/spelling.h"

enum { FEWEST_TO_BELIEVE = 4, SECONDS_A_WEEK = 7 * 86400, GPS_LEAD_IN_2000 = 13, NO_FIX = 255 };

static const double GPS_EPOCH = 2444244.5;
static const double WORST_CLOCK = 3600; // seconds by which the computer that named the file may be wrong

static double samples_lost(KiwiStamp before, KiwiStamp stamp, double rate) {
    return remainder(stamp.seconds - before.seconds, SECONDS_A_WEEK) * rate -
           (double)(stamp.sample - before.sample);
}

bool kiwi_take_stamp(KiwiClock *clock, const uint8_t *body, uint64_t sample, Recording *recording,
                     Error *error) {
    KiwiStamp stamp = {sample, little_32(body + 2) + 1e-9 * little_32(body + 6)};
    double rate = recording->captures->sample_rate, half_a_chunk = (double)(sample - clock->last.sample) / 2;
    if (clock->run_length == 0 || !(fabs(samples_lost(clock->last, stamp, rate)) < half_a_chunk)) {
        clock->run_first = stamp;
        clock->run_length = 0;
    }
    clock->last = stamp;
    if (++clock->run_length < FEWEST_TO_BELIEVE) return true;
    double lost = samples_lost(clock->last_believed, clock->run_first, rate);
    bool jumps = clock->is_set && clock->run_length == FEWEST_TO_BELIEVE && fabs(lost) > half_a_chunk;
    // A connection that stalls for so long is closed, so this is the clock being set.
    bool was_set = jumps && (lost < 0 || lost > WORST_CLOCK * rate);
    if (!clock->is_set || (was_set && recording->capture_count == 1))
        clock->first_believed = clock->run_first;
    if (body[0] == NO_FIX && clock->first_believed.sample == clock->run_first.sample)
        clock->first_believed.seconds = NAN;
    clock->is_set = true;
    clock->last_believed = stamp;
    if (!jumps || was_set) return true;

    Capture *capture = recording_add_capture(recording, error);
    if (!capture) return false;
    capture->position = capture->first_sample = clock->run_first.sample;
    capture->lost_samples = capture[-1].lost_samples + round(lost);
    return true;
}

void kiwi_set_start(const KiwiClock *clock, Recording *recording) {
    Capture *first = recording->captures;
    double named = (first->start_julian_date - GPS_EPOCH) * SECONDS_PER_DAY + GPS_LEAD_IN_2000 +
                   leap_seconds_by(first->start_julian_date);
    double stamped =
        clock->first_believed.seconds - (double)clock->first_believed.sample / first->sample_rate;
    double correction = remainder(stamped - named, SECONDS_A_WEEK);
    if (!clock->is_set || isnan(correction)) return;
    if (fabs(correction) > WORST_CLOCK) {
        recording_remark(recording, "its GPS stamps are %s from the time in its name, which is taken",
                         duration_to_text(fabs(correction)).text);
        return;
    }
    first->start_julian_date += correction / SECONDS_PER_DAY;
    recording->from.start = "its GPS stamps";
}
