// What a recording holds and where its samples lie, whatever its format. A number that is not known is NaN.
#pragma once

#include "base/error.h"
#include "recordings/sample_format.h"

// The length of what comes through a pipe.
#define UNTIL_THE_END UINT64_MAX

// `count` runs of `length` bytes of samples, each starting `stride` bytes after the one before.
typedef struct {
    uint64_t offset, length, stride, count;
} Extent;

// Samples taken without a gap or a retune.
typedef struct {
    uint64_t sample_count;
    uint64_t first_sample; // as the recording numbers it
    double lost_samples;   // in all the gaps before it
    double frequency_hz, start_julian_date;
    double stated_hz; // the file's own word, which a flag may have corrected
} Capture;

typedef struct {
    char name[256]; // of the file, without its folder
    char *path;     // of the file with the samples; "-" is standard input
    char *member;   // their name inside it, if it is an archive
    SampleFormat format;
    uint32_t channels; // interleaved
    double sample_rate;
    Extent *extents; // in the file's order; together they hold the captures' samples, end to end
    size_t extent_count, extent_capacity;
    Capture *captures;
    size_t capture_count, capture_capacity;
    char remark[256]; // a fault that was put up with
} Recording;

// The bytes of one sample of every channel.
static inline size_t recording_frame_size(const Recording *recording) {
    return sample_format_size(recording->format) * recording->channels;
}

static inline bool recording_is_piped(const Recording *recording) {
    return recording->captures[0].sample_count == UNTIL_THE_END;
}

// Evenly spaced runs of one length take no more memory than one.
bool recording_add_extent(Recording *recording, uint64_t offset, uint64_t length, Error *error);

// Appends an empty capture of which nothing is known. The pointer lasts until the next call.
Capture *recording_add_capture(Recording *recording, Error *error);

// Gives each capture what it leaves unsaid from the one before, and joins those that merely carry on.
// The first needs its frequency and time, and the recording its rate.
void recording_join_captures(Recording *recording);

void recording_free(Recording *recording);
