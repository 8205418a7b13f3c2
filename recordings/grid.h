// How a capture is cut: across into subbands of one width, and along into windows of time.
#pragma once

#include "dsp/channeliser.h"
#include "dsp/polyphase.h"
#include "recordings/recording.h"
#include "recordings/split_options.h"

// Rates and frequencies are true ones.
typedef struct {
    PolyphaseDesign bank;
    size_t own_bins; // of the SUBBAND_BINS, those that span the spacing
    double input_rate, spacing_hz, sample_rate;
    uint32_t longest; // a workunit's samples
    // For tracks, which must not be cut in time and may drift out of their subband; else 0.
    uint64_t equal_windows; // UNTIL_THE_END for a pipe
    double window_seconds;  // at most
    double margin_hz;       // of real signal on each side
} Grid;

// A capture that is too short for a workunit gets a grid too, with no windows.
bool grid_for(const Capture *capture, const SplitOptions *options, Grid *grid, Error *error);

// The samples that each subband gets from so much input, and the least input that gives so many.
uint64_t grid_output_of(const Grid *grid, uint64_t input);
uint64_t grid_input_for(const Grid *grid, uint64_t output);

// The sample of the capture at which a subband's sample lies. `output` is a whole number of hops.
uint64_t grid_input_at(const Grid *grid, uint64_t output);

// All in samples of the subband, and in whole hops.
typedef struct {
    uint64_t number; // counted through the whole recording
    uint64_t start;
    uint32_t samples, length; // the real ones, and the workunit's, which may have filling after them
} Window;

// The windows along a subband that has `total` samples, which may be UNTIL_THE_END.
uint64_t grid_window_count(const Grid *grid, uint64_t total);
Window grid_window(const Grid *grid, uint64_t total, uint64_t index);
