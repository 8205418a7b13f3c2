// What a recording holds and where its samples lie, whatever its format. A number that is not known is NaN.
#pragma once

#include "base/error.h"
#include "base/folder.h"
#include "recordings/sample_format.h"
#include "workunits/origin.h"

// The length of what comes through a pipe.
#define UNTIL_THE_END UINT64_MAX

// Samples are addressed as if the bytes that hold them lay end to end, with holes for those that were lost.
// From byte `at` of that on lie `count` runs of `length` bytes, which in their file are `stride` apart.
typedef struct {
    uint64_t at, offset, length, stride, count;
    size_t file;
} Extent;

typedef struct {
    Extent *items; // in order of `at`, once the recording is open
    size_t count, capacity;
} Extents;

// What one receiver gave: a polarisation (of one antenna), or a VDIF thread. It has every channel.
typedef struct {
    char label[8];      // empty if it is the only one
    size_t extents;     // which of the recording's lists
    uint64_t skip;      // bytes to add to their offsets
    uint32_t first_bit; // within a frame
} Feed;

// Samples taken without a gap, a retune or a change of rate. A dropout that keeps the count is no gap.
typedef struct {
    uint64_t sample_count;
    uint64_t position;     // of its first frame in the extents
    uint64_t first_sample; // as the recording numbers it
    double lost_samples;   // in all the gaps before it
    double sample_rate, start_julian_date;
    double frequency_hz; // of complex samples, the centre of all channels; of real ones, the first's 0 Hz
    double stated_hz;    // the file's own word, which a flag may have corrected
} Capture;

typedef struct {
    char target[64];
    double ra_hours, dec_degrees; // J2000
    double beam_degrees;
    Observatory site;
} ObservingLog;

// Where each value came from, in words for the user: "its header", "its name", "--rate".
typedef struct {
    const char *rate, *frequency, *start, *target, *pointing, *site;
} Provenance;

enum { MAX_REMARKS = 8 };

typedef struct {
    char name[256];   // of the first file, without its folder
    const char *kind; // "SigMF", "GUPPI RAW"
    PathList files;   // with the samples; "-" is standard input
    char *member;     // their name inside the file, if it is an archive

    SampleFormat format;
    uint32_t frame_bits; // from one sample of a feed's channel to the next
    uint32_t channels;
    uint32_t channel_bits; // from one channel to the next, within a frame
    uint64_t channel_skip; // or in bytes of the file, if each has runs of its own
    double channel_step;   // in Hz; negative if they descend, and 0 if they share their frequency
    bool channels_adjoin;  // then the step follows from the sample rate
    bool is_mirrored;      // each channel's spectrum is upside down
    Feed *feeds;
    size_t feed_count, feed_capacity;
    Extents *extents;
    size_t extents_count, extents_capacity;
    Capture *captures;
    size_t capture_count, capture_capacity;

    ObservingLog observation;
    Provenance from;
    bool start_is_unsure;           // it is made up, or its time zone is not known
    char remarks[MAX_REMARKS][256]; // doubts, and faults that were put up with
    size_t remark_count;
} Recording;

static inline bool recording_is_piped(const Recording *recording) {
    return recording->captures[0].sample_count == UNTIL_THE_END;
}

// Else they share one frequency, as the antennas of a WAV or SigMF file do.
static inline bool recording_spreads_channels(const Recording *recording) {
    return recording->channel_step != 0 || recording->channels_adjoin;
}

static inline uint64_t extent_end(const Extent *extent) {
    return extent->at + extent->length * extent->count;
}

// Nothing is known of it yet.
Recording recording_empty(void);
void recording_free(Recording *recording);

void recording_remark(Recording *recording, const char *format, ...) PRINTF_LIKE(2);

// Each appends an empty one. The pointer lasts until the next call.
Feed *recording_add_feed(Recording *recording, Error *error);
Extents *recording_add_extents(Recording *recording, Error *error);
Capture *recording_add_capture(Recording *recording, Error *error);

// Adds one run; its stride and count are not looked at. Evenly spaced runs take no more memory than one.
bool extents_add(Extents *extents, Extent run, Error *error);

// For a recording of one feed in one file, with its channels side by side. Set the format and channels first.
bool recording_interleave(Recording *recording, Error *error);
// Adds the next bytes of such a recording.
bool recording_append(Recording *recording, uint64_t offset, uint64_t length, Error *error);

// For a format that numbers its blocks: sorts the extents, and makes the one capture reach from the first to
// the last. Holes are dropouts, but a long one begins another capture.
bool recording_span_extents(Recording *recording, Error *error);
