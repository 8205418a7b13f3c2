// A computer stamps a block when it gets round to it, so stamps jitter, and some are stale or wild. Lost
// samples are different: they make every later stamp late as well.
#include "recordings/stamps.h"

#include <math.h>
#include <sys/param.h>

enum { LOOK_AHEAD = 8 }; // captures

// In seconds.
static const double LEAST_JITTER = 0.01, MOST_JITTER = 0.25;
static const double CRYSTAL_ERROR = 50e-6;

// The last stamp that was believed, and the time that has passed since by the count of samples.
typedef struct {
    double stamp, seconds;
} Clock;

static void advance(Clock *clock, const Capture *before, const Capture *capture) {
    clock->seconds +=
        ((double)before->sample_count + capture->lost_samples - before->lost_samples) / before->sample_rate;
}

static double seconds_late(Clock clock, double stamp) {
    return (stamp - clock.stamp) * SECONDS_PER_DAY - clock.seconds;
}

static bool is_whole_second(double julian_date) {
    return fabs(remainder(fmod(julian_date, 1) * SECONDS_PER_DAY, 1)) < 1e-4;
}

static bool agrees(Clock clock, double stamp, double jitter) {
    bool is_coarse = is_whole_second(clock.stamp) && is_whole_second(stamp);
    return fabs(seconds_late(clock, stamp)) <= (is_coarse ? 0.99 : jitter + CRYSTAL_ERROR * clock.seconds);
}

// No gap makes a stamp early, so the early ones show how much they all jitter.
static double jitter_of(const Recording *recording) {
    const Capture *captures = recording->captures;
    Clock clock = {captures->start_julian_date, 0};
    double most = 0;
    for (size_t i = 1; i < recording->capture_count; i++) {
        advance(&clock, &captures[i - 1], &captures[i]);
        double stamp = captures[i].start_julian_date, early = -seconds_late(clock, stamp);
        if (isnan(stamp) || stamp == clock.stamp) continue;
        if (early < MOST_JITTER) most = fmax(most, early);
        clock = (Clock){stamp, 0};
    }
    return LEAST_JITTER + 1.5 * most;
}

static bool is_contradicted(const Recording *recording, size_t index, Clock clock, double jitter) {
    const Capture *captures = recording->captures;
    for (size_t i = index + 1; i < MIN(index + 1 + LOOK_AHEAD, recording->capture_count); i++) {
        advance(&clock, &captures[i - 1], &captures[i]);
        if (agrees(clock, captures[i].start_julian_date, jitter)) return true;
    }
    return false;
}

static bool is_tuned_alike(const Capture *before, Capture *capture) {
    if (isnan(capture->frequency_hz)) {
        capture->frequency_hz = before->frequency_hz;
        capture->stated_hz = before->stated_hz;
    }
    return capture->frequency_hz == before->frequency_hz && capture->sample_rate == before->sample_rate;
}

void join_captures(Recording *recording) {
    Capture *joined = recording->captures, before = *joined;
    Clock clock = {joined->start_julian_date, 0};
    double jitter = jitter_of(recording), last_stamp = clock.stamp;
    size_t passed_over = 0, gone_back = 0;
    for (size_t i = 1; i < recording->capture_count; i++) {
        Capture capture = recording->captures[i];
        advance(&clock, &before, &capture);
        double stamp = capture.start_julian_date;
        bool jumps = !isnan(stamp) && !agrees(clock, stamp, jitter);
        bool is_wrong = jumps && (stamp == last_stamp || is_contradicted(recording, i, clock, jitter));
        passed_over += is_wrong;
        gone_back += jumps && !is_wrong && seconds_late(clock, stamp) < 0;
        if (!isnan(stamp) && !is_wrong && stamp != last_stamp) clock = (Clock){stamp, 0};
        if (!isnan(stamp)) last_stamp = stamp;
        capture.start_julian_date = clock.stamp + clock.seconds / SECONDS_PER_DAY;
        if (is_tuned_alike(&before, &capture) && capture.lost_samples == before.lost_samples &&
            (!jumps || is_wrong))
            joined->sample_count += capture.sample_count;
        else
            *++joined = capture;
        before = capture;
    }
    recording->capture_count = (size_t)(joined - recording->captures) + 1;
    if (passed_over)
        recording_remark(recording, "passed over %zu stale or stray time stamp%s", passed_over,
                         plural(passed_over));
    if (gone_back)
        recording_remark(
            recording,
            "%zu time stamp%s came too early for the count of samples: the clock was set back, or "
            "the sample rate is higher than it says",
            gone_back, plural(gone_back));
}
