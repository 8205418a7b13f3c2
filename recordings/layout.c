#include "recordings/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

// A tone spreads over a few bins of the second stage. So a band that is to stay whole is widened by a little,
// and one that is to vanish by more.
static const double PASS_MARGIN_BINS = 3, NOTCH_MARGIN_BINS = 7;

bool bands_add(Bands *bands, Band band, Error *error) {
    Band *items = reserve(bands->items, &bands->capacity, bands->count + 1, sizeof band, error);
    if (!items) return false;
    bands->items = items;
    items[bands->count++] = band;
    return true;
}

static bool is_chosen(const Bands *ranges, uint32_t number) {
    for (size_t i = 0; i < ranges->count; i++)
        if (number >= ranges->items[i].low_hz && number <= ranges->items[i].high_hz) return true;
    return ranges->count == 0;
}

static Band common_part(Band one, Band other) {
    return (Band){fmax(one.low_hz, other.low_hz), fmin(one.high_hz, other.high_hz)};
}

static Band hull_of(Band one, Band other) {
    return (Band){fmin(one.low_hz, other.low_hz), fmax(one.high_hz, other.high_hz)};
}

static bool is_empty(Band band) {
    return !(band.low_hz < band.high_hz);
}

// One crystal drives both the tuner and the sampler.
static Layout layout_begin(const Recording *recording, const Capture *capture, const SplitOptions *options) {
    return (Layout){recording, capture, options, .stretch = 1 + options->ppm * 1e-6,
                    .is_mirrored = recording->is_mirrored || options->swap_iq};
}

static double channel_step(const Layout *layout) {
    if (!layout->recording->channels_adjoin) return layout->recording->channel_step;
    double width = layout->capture->sample_rate / (layout->recording->format.is_complex ? 1 : 2);
    return layout->is_mirrored ? -width : width;
}

static double tuning_of(const Layout *layout, uint32_t channel) {
    double first = layout->recording->format.is_complex ? (layout->recording->channels - 1) / 2.0 : 0;
    return (layout->capture->frequency_hz + (channel - first) * channel_step(layout)) * layout->stretch;
}

// Real samples mirror their band about 0 Hz, so they have one side of it: the lower for a lower-sideband
// receiver.
static Band sampled_band(const Layout *layout, double tuned_hz) {
    double half = layout->capture->sample_rate * layout->stretch / 2;
    if (layout->recording->format.is_complex) return (Band){tuned_hz - half, tuned_hz + half};
    return layout->is_mirrored ? (Band){tuned_hz - half, tuned_hz} : (Band){tuned_hz, tuned_hz + half};
}

// Channels that are sampled faster than they are spaced overlap, and each answers for its share only.
static Band channel_band(const Layout *layout, double tuned_hz) {
    double half = fabs(layout->recording->channel_step) * layout->stretch / 2;
    Band sampled = sampled_band(layout, tuned_hz);
    return half > 0 ? common_part(sampled, (Band){tuned_hz - half, tuned_hz + half}) : sampled;
}

Band recording_band(const Recording *recording, const SplitOptions *options) {
    Band whole = {INFINITY, -INFINITY};
    for (size_t i = 0; i < recording->capture_count; i++) {
        Layout layout = layout_begin(recording, &recording->captures[i], options);
        whole = hull_of(whole, hull_of(channel_band(&layout, tuning_of(&layout, 0)),
                                       channel_band(&layout, tuning_of(&layout, recording->channels - 1))));
    }
    return whole;
}

static double bin_hz(const Layout *layout) {
    return layout->grid.spacing_hz / (double)layout->grid.own_bins;
}

double layout_place_hz(const Layout *layout, const Subband *subband, size_t place) {
    return subband->center_hz + ((double)place - SUBBAND_BINS / 2.0 - 0.5) * bin_hz(layout);
}

static void mark(const Layout *layout, const Subband *subband, Band band, double margin_bins, bool value,
                 bool *places) {
    double bin = bin_hz(layout), centre = SUBBAND_BINS / 2.0;
    double first = fmax(round(centre + (band.low_hz - subband->center_hz) / bin - margin_bins), 0);
    double end =
        fmin(round(centre + (band.high_hz - subband->center_hz) / bin + margin_bins) + 1, SUBBAND_BINS);
    if (first < end) memset(places + (size_t)first, value, (size_t)(end - first));
}

// With the margins into which a track may drift, as far as the channel has them.
static void let_pass(const Layout *layout, const Subband *subband, Band band, bool *passes) {
    double margin = layout->grid.margin_hz;
    band = common_part(band, subband->own);
    if (is_empty(band)) return;
    Band widened = {band.low_hz - margin, band.high_hz + margin};
    mark(layout, subband, common_part(widened, sampled_band(layout, subband->tuned_hz)), PASS_MARGIN_BINS,
         true, passes);
}

void layout_passes(const Layout *layout, const Subband *subband, bool passes[SUBBAND_BINS]) {
    const SplitOptions *options = layout->options;
    memset(passes, false, SUBBAND_BINS);
    if (options->keep.count == 0) let_pass(layout, subband, subband->own, passes);
    for (size_t i = 0; i < options->keep.count; i++)
        let_pass(layout, subband, options->keep.items[i], passes);
    for (size_t i = 0; i < options->notches.count; i++)
        mark(layout, subband, options->notches.items[i], NOTCH_MARGIN_BINS, false, passes);
    if (!options->keep_dc)
        mark(layout, subband, (Band){subband->tuned_hz, subband->tuned_hz}, NOTCH_MARGIN_BINS, false, passes);
}

void layout_usual_passes(const Layout *layout, bool passes[SUBBAND_BINS]) {
    double reach = layout->grid.spacing_hz / 2 + layout->grid.margin_hz;
    memset(passes, false, SUBBAND_BINS);
    mark(layout, &(Subband){0}, (Band){-reach, reach}, PASS_MARGIN_BINS, true, passes);
}

// Narrows a share of the band to reach from the first frequency that is kept in it to the last.
static Band kept_part(Band share, const Bands *keep) {
    Band hull = {INFINITY, -INFINITY};
    for (size_t i = 0; i < keep->count; i++) {
        Band kept = common_part(keep->items[i], share);
        if (!is_empty(kept)) hull = hull_of(hull, kept);
    }
    return keep->count ? hull : share;
}

// Unless the bank is staggered, the tuning lies in the middle of a subband. Then the bank's channel at half
// the sample rate serves both ends of the band.
static uint32_t subbands_a_channel(const Layout *layout) {
    size_t channels = layout->grid.bank.channels;
    return (uint32_t)(layout->grid.bank.is_staggered ? channels : channels / 2 * 2 + 1);
}

static Subband subband_of(const Layout *layout, uint32_t channel, uint32_t feed, uint32_t index) {
    size_t channels = layout->grid.bank.channels, below = channels / 2;
    double step = channel_step(layout), spacing = layout->grid.spacing_hz,
           tuned_hz = tuning_of(layout, channel);
    double offset = (double)index - (double)below + (layout->grid.bank.is_staggered ? 0.5 : 0);
    Band share = {tuned_hz + (offset - 0.5) * spacing, tuned_hz + (offset + 0.5) * spacing};
    uint32_t channels_below = step > 0 ? channel : step < 0 ? layout->recording->channels - 1 - channel : 0;
    return (Subband){
        .channel = channel,
        .feed = feed,
        .number = channels_below * subbands_a_channel(layout) + index,
        .bank_channel = (index + channels - below) % channels,
        .tuned_hz = tuned_hz,
        .center_hz = tuned_hz + offset * spacing,
        .own = kept_part(common_part(share, channel_band(layout, tuned_hz)), &layout->options->keep),
    };
}

// A sliver that rounding leaves at a channel's edge is not.
static bool is_worth_searching(const Layout *layout, const Subband *subband) {
    if (!(subband->own.high_hz - subband->own.low_hz > 1e-3)) return false;
    bool passes[SUBBAND_BINS], own[SUBBAND_BINS] = {0};
    layout_passes(layout, subband, passes);
    mark(layout, subband, subband->own, 0, true, own);
    for (size_t place = 0; place < SUBBAND_BINS; place++)
        if (own[place] && passes[place]) return true;
    return false;
}

static bool list_stream(Layout *layout, uint32_t channel, uint32_t feed, size_t *capacity, Error *error) {
    size_t most = recording_is_piped(layout->recording) ? MAX_PIPED_SUBBANDS : MAX_SUBBANDS;
    for (uint32_t index = 0; index < subbands_a_channel(layout); index++) {
        Subband subband = subband_of(layout, channel, feed, index);
        if (!is_worth_searching(layout, &subband)) continue;
        if (layout->subband_count == most)
            return FAIL(error, ERROR_INPUT,
                        "the limit is %zu subbands at a time, which is %.0f MHz: choose with --keep", most,
                        floor((double)most * layout->grid.spacing_hz / 1e6));
        Subband *grown =
            reserve(layout->subbands, capacity, layout->subband_count + 1, sizeof subband, error);
        if (!grown) return false;
        layout->subbands = grown;
        grown[layout->subband_count++] = subband;
    }
    return true;
}

bool layout_create(const Recording *recording, const Capture *capture, const SplitOptions *options,
                   Layout *layout, Error *error) {
    *layout = layout_begin(recording, capture, options);
    if (!grid_for(capture, options, &layout->grid, error)) return false;
    layout->total = grid_output_of(&layout->grid, capture->sample_count);
    layout->window_count = grid_window_count(&layout->grid, layout->total);
    size_t capacity = 0;
    for (uint32_t channel = 0; layout->window_count > 0 && channel < recording->channels; channel++) {
        Band band = channel_band(layout, tuning_of(layout, channel));
        if (!is_chosen(&options->channels, channel) || is_empty(kept_part(band, &options->keep))) continue;
        for (uint32_t feed = 0; feed < recording->feed_count; feed++)
            if (is_chosen(&options->feeds, feed) && !list_stream(layout, channel, feed, &capacity, error))
                return false;
    }
    // Neighbours go to one shard, so that it reads and filters few channels.
    double share = (double)layout->subband_count / (double)MAX(options->shards, 1);
    layout->shard_begin = (size_t)llround(share * (double)options->shard);
    layout->shard_end = (size_t)llround(share * (double)(options->shard + 1));
    return true;
}

void layout_free(Layout *layout) {
    free(layout->subbands);
    layout->subbands = NULL;
    layout->subband_count = 0;
}
