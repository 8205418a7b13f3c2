// How one capture is cut across, into subbands.
#pragma once

#include "dsp/channeliser.h"
#include "recordings/recording.h"
#include "recordings/split_options.h"

enum { MAX_SUBBANDS = 8192 };

typedef struct {
    uint32_t number; // counted from the lowest of the whole band
    size_t channel;  // of the first stage
    double center_hz;
    Band own; // what it answers for
} Subband;

// Frequencies and rates are true ones.
typedef struct {
    const Recording *recording;
    const Capture *capture;
    const SplitOptions *options;
    double stretch; // a true frequency over a nominal one
    double input_rate, tuned_hz;
    size_t channels;
    double spacing_hz, sample_rate;
    Subband *subbands; // those with something to search
    size_t subband_count;
} Layout;

// All but the subbands, which take a moment to list. The three arguments outlive the layout.
Layout layout_of(const Recording *recording, const Capture *capture, const SplitOptions *options);
bool layout_list_subbands(Layout *layout, Error *error);
void layout_free(Layout *layout);

// Which places of a subband the second stage lets through.
void layout_passes(const Layout *layout, const Subband *subband, bool passes[SUBBAND_BINS]);

// The samples that each subband gets from so much input, and the least input that gives so many.
uint64_t layout_output_of(const Layout *layout, uint64_t input);
uint64_t layout_input_for(const Layout *layout, uint64_t output);

// The sample of the capture at which a subband's sample lies. `output` is a whole number of hops.
uint64_t layout_input_at(const Layout *layout, uint64_t output);
