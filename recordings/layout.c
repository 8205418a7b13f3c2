#include "recordings/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/polyphase.h"

static const double USUAL_RATE = 10000;

// A tone spreads over a few bins of the second stage. So a band that is to stay whole is widened by a little,
// and one that is to vanish by more.
static const double PASS_MARGIN_BINS = 3, NOTCH_MARGIN_BINS = 7;

// Whichever count brings the subbands nearest to the usual rate.
static size_t channels_for(double sample_rate) {
    double ideal = sample_rate / USUAL_RATE * SUBBAND_BINS / OWN_BINS;
    size_t fewer = (size_t)(ideal / 2) * 2, more = fewer + 2;
    while (fewer > 0 && !batch_fft_serves(fewer)) fewer -= 2;
    while (!batch_fft_serves(more)) more += 2;
    fewer = MAX(fewer, 1);
    return ideal * ideal < (double)(fewer * more) ? fewer : more;
}

Layout layout_of(const Recording *recording, const Capture *capture, const SplitOptions *options) {
    Layout layout = {.recording = recording, .capture = capture, .options = options};
    layout.stretch = 1 + options->ppm * 1e-6; // one crystal drives both the tuner and the sampler
    layout.input_rate = recording->sample_rate * layout.stretch;
    layout.tuned_hz = capture->frequency_hz * layout.stretch;
    layout.channels = channels_for(recording->sample_rate);
    layout.spacing_hz = layout.input_rate / (double)layout.channels;
    layout.sample_rate = layout.spacing_hz * SUBBAND_BINS / OWN_BINS;
    return layout;
}

static Band common_part(Band one, Band other) {
    return (Band){fmax(one.low_hz, other.low_hz), fmin(one.high_hz, other.high_hz)};
}

static void mark(const Layout *layout, const Subband *subband, Band band, double margin_bins, bool value,
                 bool *places) {
    double bin_hz = layout->spacing_hz / OWN_BINS, centre = SUBBAND_BINS / 2.0;
    double first = fmax(round(centre + (band.low_hz - subband->center_hz) / bin_hz - margin_bins), 0);
    double end =
        fmin(round(centre + (band.high_hz - subband->center_hz) / bin_hz + margin_bins) + 1, SUBBAND_BINS);
    if (first < end) memset(places + (size_t)first, value, (size_t)(end - first));
}

void layout_passes(const Layout *layout, const Subband *subband, bool passes[SUBBAND_BINS]) {
    const SplitOptions *options = layout->options;
    memset(passes, false, SUBBAND_BINS);
    if (options->keep.count == 0) mark(layout, subband, subband->own, PASS_MARGIN_BINS, true, passes);
    for (size_t i = 0; i < options->keep.count; i++) {
        Band kept = common_part(options->keep.items[i], subband->own);
        if (kept.low_hz < kept.high_hz) mark(layout, subband, kept, PASS_MARGIN_BINS, true, passes);
    }
    for (size_t i = 0; i < options->notches.count; i++)
        mark(layout, subband, options->notches.items[i], NOTCH_MARGIN_BINS, false, passes);
    if (!options->keep_dc)
        mark(layout, subband, (Band){layout->tuned_hz, layout->tuned_hz}, NOTCH_MARGIN_BINS, false, passes);
}

// Real samples mirror their band about 0 Hz. Swapping picks the other side, as for a lower-sideband receiver.
static Band whole_band(const Layout *layout) {
    Band whole = {layout->tuned_hz - layout->input_rate / 2, layout->tuned_hz + layout->input_rate / 2};
    if (layout->recording->format.is_complex) return whole;
    return layout->options->swap_iq ? (Band){whole.low_hz, layout->tuned_hz}
                                    : (Band){layout->tuned_hz, whole.high_hz};
}

// Narrows a subband's share to reach from the first frequency that is kept in it to the last.
static Band kept_part(Band share, const Bands *keep) {
    Band hull = {INFINITY, -INFINITY};
    for (size_t i = 0; i < keep->count; i++) {
        Band kept = common_part(keep->items[i], share);
        if (kept.low_hz < kept.high_hz)
            hull = (Band){fmin(hull.low_hz, kept.low_hz), fmax(hull.high_hz, kept.high_hz)};
    }
    return keep->count ? hull : share;
}

// The tuning lies in the middle of a subband, so the channel at half the sample rate serves both ends of the
// band.
static Subband subband_numbered(const Layout *layout, uint32_t number) {
    size_t below = layout->channels / 2;
    double offset = (double)number - (double)below, spacing = layout->spacing_hz;
    Band share = {layout->tuned_hz + (offset - 0.5) * spacing, layout->tuned_hz + (offset + 0.5) * spacing};
    return (Subband){
        .number = number,
        .channel = (number + layout->channels - below) % layout->channels,
        .center_hz = layout->tuned_hz + offset * spacing,
        .own = kept_part(common_part(share, whole_band(layout)), &layout->options->keep),
    };
}

static bool is_worth_searching(const Layout *layout, const Subband *subband) {
    if (!(subband->own.low_hz < subband->own.high_hz)) return false;
    bool passes[SUBBAND_BINS];
    layout_passes(layout, subband, passes);
    return memchr(passes, true, sizeof passes) != NULL;
}

bool layout_list_subbands(Layout *layout, Error *error) {
    size_t capacity = 0;
    for (uint32_t number = 0; number <= layout->channels / 2 * 2; number++) {
        Subband subband = subband_numbered(layout, number);
        if (!is_worth_searching(layout, &subband)) continue;
        if (layout->subband_count == MAX_SUBBANDS)
            return FAIL(error, ERROR_INPUT,
                        "the limit is %d subbands at a time, which is %.0f MHz: choose with --keep",
                        MAX_SUBBANDS, floor(MAX_SUBBANDS * layout->spacing_hz / 1e6));
        Subband *grown =
            reserve(layout->subbands, &capacity, layout->subband_count + 1, sizeof subband, error);
        if (!grown) return false;
        layout->subbands = grown;
        grown[layout->subband_count++] = subband;
    }
    return true;
}

void layout_free(Layout *layout) {
    free(layout->subbands);
    layout->subbands = NULL;
    layout->subband_count = 0;
}

static uint64_t input_a_hop(const Layout *layout) {
    return (uint64_t)OWN_BINS * layout->channels / 2;
}

uint64_t layout_input_for(const Layout *layout, uint64_t output) {
    return polyphase_input_for(layout->channels, (output / HOP + HOPS_LOST) * STEPS_A_HOP);
}

uint64_t layout_output_of(const Layout *layout, uint64_t input) {
    uint64_t lost = layout_input_for(layout, 0);
    return input > lost ? (input - lost) / input_a_hop(layout) * HOP : 0;
}

uint64_t layout_input_at(const Layout *layout, uint64_t output) {
    return polyphase_delay(layout->channels) + (output / HOP + HOPS_LOST / 2) * input_a_hop(layout);
}
