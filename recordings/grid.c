#include "recordings/grid.h"

#include <math.h>
#include <sys/param.h>

#include "workunits/limits.h"

enum {
    USUAL_OWN_BINS = SUBBAND_BINS / 16 * 15,
    MOST_TAPS = 16, // past this, sampling the channels faster costs less
    USUAL_SAMPLES = 1 << 20,
    OVERLAP_SHARE = 8, // neighbouring windows share 1/8 of their length: the longest FFT of a usual workunit
    LEAST_NEW_SHARE = 32, // less than 1/32 of a window, left at the end, is not worth another
    // A wider margin would need too long a filter. A lone channel has none.
    FEWEST_OWN_BINS = SUBBAND_BINS / 8 * 5,
    FEWEST_LONE_BINS = 64,
    EDGE_BINS = 8, // at a subband's two ends, where a tone would show at the other
};

static const double USUAL_RATE = 10000;
static const double LONGEST_TRACK = 610, PIPED_TRACK = 300; // seconds
static const double SPARE_MARGIN_HZ = 20;

// Counts of channels are 1, or even with small factors.
static size_t channels_from(double least) {
    if (least <= 1) return 1;
    size_t channels = 2 * (size_t)ceil(least / 2);
    while (!batch_fft_serves(channels)) channels += 2;
    return channels;
}

static Grid grid_of(double input_rate, size_t channels, size_t own_bins, double margin_hz, uint32_t longest) {
    double spacing = input_rate / (double)channels;
    PolyphaseDesign bank = {channels, 3,
                            channels > 1 ? 0.5 + margin_hz / spacing + 4.0 / (double)own_bins : 0.5,
                            margin_hz > 0 && channels > 1};
    if (channels % 4 || own_bins % (3 * BATCH / 2) || bank.reach > 0.6 || polyphase_taps(bank) > MOST_TAPS)
        bank.quarters = 2;
    return (Grid){bank,    own_bins, input_rate, spacing,  spacing * SUBBAND_BINS / (double)own_bins,
                  longest, 0,        0,          margin_hz};
}

// With whichever count of channels brings the subbands nearest to the usual rate.
static Grid usual_grid(double nominal_rate, double input_rate, uint32_t most_samples) {
    double ideal = nominal_rate / USUAL_RATE * SUBBAND_BINS / USUAL_OWN_BINS;
    size_t fewer = (size_t)(ideal / 2) * 2, more = channels_from((double)fewer + 2);
    while (fewer > 0 && !batch_fft_serves(fewer)) fewer -= 2;
    fewer = MAX(fewer, 1);
    return grid_of(input_rate, ideal * ideal < (double)(fewer * more) ? fewer : more, USUAL_OWN_BINS, 0,
                   most_samples ? most_samples : USUAL_SAMPLES);
}

// The samples of all subbands together, raised for workunits that are unwieldy or at an unusual rate.
static double cost_of(const Grid *grid) {
    double cost = (double)grid->bank.channels * grid->longest;
    for (uint32_t length = grid->longest; length < USUAL_SAMPLES; length *= 2) cost *= 1.15;
    for (uint32_t length = grid->longest; length > 4 * USUAL_SAMPLES; length /= 2) cost *= 1.15;
    return cost * sqrt(fmax(1, fmax(grid->sample_rate / 16e3, 5e3 / grid->sample_rate)));
}

// The widest subbands of this shape whose `seconds` fit a workunit. False if their margins are too narrow.
static bool try_track_grid(double input_rate, double seconds, double margin_hz, size_t own_bins,
                           uint32_t length, Grid *grid) {
    double widest_bin = length / seconds / SUBBAND_BINS,
           spare_bins = (double)(SUBBAND_BINS - own_bins) / 2 - EDGE_BINS;
    if (spare_bins * widest_bin < margin_hz) return false;
    size_t channels = channels_from(input_rate / (widest_bin * (double)own_bins));
    if (channels > 1 && own_bins < FEWEST_OWN_BINS) return false;
    double bin = input_rate / (double)(channels * own_bins);
    if (spare_bins * bin < margin_hz ||
        bin * SUBBAND_BINS * seconds < MIN_TRACK_SAMPLES + (HOPS_LOST + 2) * HOP)
        return false;
    *grid = grid_of(input_rate, channels, own_bins, margin_hz, length);
    grid->window_seconds = seconds;
    return true;
}

static bool best_track_grid(double input_rate, double seconds, const SplitOptions *options, Grid *best) {
    double margin_hz = options->settings->tracks.drift_limit * seconds / 2 + SPARE_MARGIN_HZ,
           least = INFINITY;
    uint32_t most = options->most_samples ? options->most_samples : MAX_SAMPLES;
    for (size_t own_bins = USUAL_OWN_BINS; own_bins >= FEWEST_LONE_BINS; own_bins -= BATCH)
        for (uint32_t length = MIN_SAMPLES; length <= most && batch_fft_serves(own_bins); length *= 2) {
            Grid grid;
            if (!try_track_grid(input_rate, seconds, margin_hz, own_bins, length, &grid) ||
                cost_of(&grid) >= least)
                continue;
            least = cost_of(&grid);
            *best = grid;
        }
    return least < INFINITY;
}

bool grid_for(const Capture *capture, const SplitOptions *options, Grid *grid, Error *error) {
    double input_rate = capture->sample_rate * (1 + options->ppm * 1e-6);
    *grid = usual_grid(capture->sample_rate, input_rate, options->most_samples);
    if (!settings_ask_for_tracks(options->settings) ||
        capture->sample_count < grid_input_for(grid, MIN_SAMPLES))
        return true;
    bool is_piped = capture->sample_count == UNTIL_THE_END;
    double seconds = is_piped ? PIPED_TRACK : (double)capture->sample_count / input_rate;
    // Windows are shortened until some workunit can hold one with its margins.
    for (uint64_t windows = (uint64_t)(seconds / LONGEST_TRACK) + 1; seconds > (double)windows;
         windows += windows / 8 + 1) {
        if (!best_track_grid(input_rate, seconds / (double)windows, options, grid)) continue;
        grid->equal_windows = is_piped ? UNTIL_THE_END : windows;
        return true;
    }
    return FAIL(error, ERROR_INPUT,
                "no workunit can hold tracks of %g Hz/s: lower --max-drift, or raise --samples",
                options->settings->tracks.drift_limit);
}

static uint64_t input_a_hop(const Grid *grid) {
    return (uint64_t)grid->own_bins * grid->bank.channels / 2;
}

uint64_t grid_input_for(const Grid *grid, uint64_t output) {
    return polyphase_input_for(grid->bank, 0) + (output / HOP + HOPS_LOST) * input_a_hop(grid);
}

uint64_t grid_output_of(const Grid *grid, uint64_t input) {
    uint64_t lost = grid_input_for(grid, 0);
    if (input == UNTIL_THE_END) return input;
    return input > lost ? (input - lost) / input_a_hop(grid) * HOP : 0;
}

uint64_t grid_input_at(const Grid *grid, uint64_t output) {
    return polyphase_delay(grid->bank) + (output / HOP + HOPS_LOST / 2) * input_a_hop(grid);
}

// A short capture gets the longest workunits that fit.
static uint32_t overlapping_length(const Grid *grid, uint64_t total) {
    uint32_t length = grid->longest;
    while (length > total) length /= 2;
    return length;
}

// A pipe's windows take as much as their margins allow, and the last takes what is left.
static uint32_t track_samples(const Grid *grid, uint64_t total) {
    if (grid->equal_windows == UNTIL_THE_END)
        return (uint32_t)(grid->window_seconds * grid->sample_rate) / HOP * HOP;
    return (uint32_t)(total / grid->equal_windows / HOP * HOP);
}

uint64_t grid_window_count(const Grid *grid, uint64_t total) {
    if (grid->equal_windows == UNTIL_THE_END) {
        uint32_t samples = track_samples(grid, total);
        return total / samples + (total % samples >= MIN_SAMPLES);
    }
    if (grid->equal_windows) return grid->equal_windows;
    if (total < MIN_SAMPLES) return 0;
    uint32_t length = overlapping_length(grid, total);
    uint64_t beyond_first = total - length, advance = length - length / OVERLAP_SHARE;
    return 1 + beyond_first / advance + (beyond_first % advance >= length / LEAST_NEW_SHARE);
}

Window grid_window(const Grid *grid, uint64_t total, uint64_t index) {
    if (grid->equal_windows) {
        Window window = {index, index * track_samples(grid, total), track_samples(grid, total), MIN_SAMPLES};
        window.samples = (uint32_t)MIN(window.samples, total - window.start);
        while (window.length < window.samples) window.length *= 2;
        return window;
    }
    // The last is moved back to end with the subband.
    uint32_t length = overlapping_length(grid, total);
    return (Window){index, MIN(index * (length - length / OVERLAP_SHARE), total - length), length, length};
}
