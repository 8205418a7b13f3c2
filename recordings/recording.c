#include "recordings/recording.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static bool extend_extent(Extent *extent, uint64_t offset, uint64_t length) {
    if (extent->length != length) return false;
    if (extent->count == 1) extent->stride = offset - extent->offset;
    if (offset != extent->offset + extent->count * extent->stride) return false;
    extent->count++;
    return true;
}

bool recording_add_extent(Recording *recording, uint64_t offset, uint64_t length, Error *error) {
    size_t count = recording->extent_count;
    if (length == 0 || (count && extend_extent(&recording->extents[count - 1], offset, length))) return true;
    Extent *extents =
        reserve(recording->extents, &recording->extent_capacity, count + 1, sizeof *extents, error);
    if (!extents) return false;
    recording->extents = extents;
    extents[recording->extent_count++] = (Extent){.offset = offset, .length = length, .count = 1};
    return true;
}

Capture *recording_add_capture(Recording *recording, Error *error) {
    size_t count = recording->capture_count;
    Capture *captures =
        reserve(recording->captures, &recording->capture_capacity, count + 1, sizeof *captures, error);
    if (!captures) return NULL;
    recording->captures = captures;
    recording->capture_count++;
    captures[count] = (Capture){.frequency_hz = NAN, .start_julian_date = NAN, .stated_hz = NAN};
    return &captures[count];
}

static bool is_whole_second(double julian_date) {
    return fabs(remainder(fmod(julian_date, 1) * SECONDS_PER_DAY, 1)) < 1e-4;
}

// How far a time stamp may stray from the count of samples before it shows a gap. Some programs write whole
// seconds, and a receiver's crystal runs at its own pace.
static double stamp_tolerance(const Capture *before, const Capture *capture, double seconds_between) {
    bool coarse = is_whole_second(before->start_julian_date) && is_whole_second(capture->start_julian_date);
    return coarse ? 0.99 : 1e-3 + 50e-6 * seconds_between;
}

// Fills in what `capture` leaves unsaid, and tells whether it follows with no gap and no retune.
static bool carries_on(const Capture *before, Capture *capture, double sample_rate) {
    double lost = capture->lost_samples - before->lost_samples;
    double seconds = ((double)before->sample_count + lost) / sample_rate;
    double expected = before->start_julian_date + seconds / SECONDS_PER_DAY;
    if (isnan(capture->start_julian_date)) capture->start_julian_date = expected;
    if (isnan(capture->frequency_hz)) {
        capture->frequency_hz = before->frequency_hz;
        capture->stated_hz = before->stated_hz;
    }
    double seconds_late = (capture->start_julian_date - expected) * SECONDS_PER_DAY;
    return lost == 0 && capture->frequency_hz == before->frequency_hz &&
           fabs(seconds_late) <= stamp_tolerance(before, capture, seconds);
}

void recording_join_captures(Recording *recording) {
    Capture *joined = recording->captures, before = *joined;
    for (size_t i = 1; i < recording->capture_count; i++) {
        Capture capture = recording->captures[i];
        if (carries_on(&before, &capture, recording->sample_rate))
            joined->sample_count += capture.sample_count;
        else
            *++joined = capture;
        before = capture;
    }
    recording->capture_count = (size_t)(joined - recording->captures) + 1;
}

void recording_free(Recording *recording) {
    free(recording->path);
    free(recording->member);
    free(recording->extents);
    free(recording->captures);
    *recording = (Recording){0};
}
