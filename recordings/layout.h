// The subbands of one capture: every channel and feed that is chosen, less what is not to be searched.
#pragma once

#include "recordings/grid.h"

enum { MAX_PIPED_SUBBANDS = 8192, MAX_SUBBANDS = 1 << 22 };

typedef struct {
    uint32_t channel, feed; // of the recording
    uint32_t number;        // counted from the lowest of all the channels
    size_t bank_channel;    // of the first stage
    double tuned_hz;        // the recording's channel's 0 Hz
    double center_hz;
    Band own; // what it answers for
} Subband;

// Frequencies are true ones.
typedef struct {
    const Recording *recording;
    const Capture *capture;
    const SplitOptions *options;
    double stretch; // a true frequency over a nominal one
    bool is_mirrored;
    Grid grid;
    uint64_t total, window_count; // along each subband
    Subband *subbands;            // by channel, then feed, then frequency; none if there is no window
    size_t subband_count;
    size_t shard_begin, shard_end; // those that fall to this shard
} Layout;

// The first three arguments outlive the layout. Free it even after a failure.
bool layout_create(const Recording *recording, const Capture *capture, const SplitOptions *options,
                   Layout *layout, Error *error);
void layout_free(Layout *layout);

// From the lowest frequency of all the recording's channels to the highest, in all its captures.
Band recording_band(const Recording *recording, const SplitOptions *options);

// Which places of a subband carry the recording.
void layout_passes(const Layout *layout, const Subband *subband, bool passes[SUBBAND_BINS]);

// The same for one with no notch, and with neighbours on both sides.
void layout_usual_passes(const Layout *layout, bool passes[SUBBAND_BINS]);

// The frequency at which a place begins.
double layout_place_hz(const Layout *layout, const Subband *subband, size_t place);
