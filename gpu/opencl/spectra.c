#include "gpu/opencl/spectra.h"

#include <sys/param.h>

#include "gpu/opencl/kernels/numbers.h"

// More would only take memory from a short workunit.
enum { MOST_SLICE_RATES = 32 };

static uint32_t pass_count(uint32_t log_length) {
    enum { LOG_LONGEST_IN_TWO = 20 }; // beyond it a tile would have too few columns to read memory in runs
    return log_length <= LOG_TILE ? 1 : log_length <= LOG_LONGEST_IN_TWO ? 2 : 3;
}

// A first pass of 256 or more writes in runs, and the rest share what is left.
static uint32_t log_next_radix(const Pass *pass, uint32_t passes_left) {
    uint32_t even_share = (pass->log_length - pass->log_done) / passes_left;
    return pass->log_done == 0 && passes_left > 1 ? MAX(even_share, LOG_THREADS) : even_share;
}

// A run of transforms on its way through its passes.
typedef struct {
    Pass pass; // the next one
    size_t points;
    DeviceAddress from, rates;
    DeviceAddress between[2]; // where the first pass of several writes, and the second of three
} Passage;

static void launch_pass(Queue *queue, const Passage *passage, DeviceAddress to) {
    LAUNCH(queue, transform_pass, passage->points / TILE, passage->pass, passage->from, passage->rates, to);
}

// Leaves the passage at its last pass.
static void launch_early_passes(Queue *queue, Passage *passage) {
    Pass *pass = &passage->pass;
    for (uint32_t done = 0, count = pass_count(pass->log_length);; done++) {
        pass->log_radix = log_next_radix(pass, count - done);
        if (done + 1 == count) return;
        launch_pass(queue, passage, passage->between[done]);
        passage->from = passage->between[done];
        pass->source = FROM_POINTS;
        pass->log_padding = 0;
        pass->log_done += pass->log_radix;
    }
}

bool opencl_transform(Queue *queue, Transforms transforms, Error *error) {
    Passage passage = {
        .pass = {transforms.samples.buffer ? FROM_STEPS : FROM_POINTS, transforms.log_length,
                 .log_padding = 1, .first_spectrum = transforms.first_spectrum,
                 .log_spectra = transforms.log_spectra, .first_chirp = transforms.first_chirp,
                 .chirp_step = transforms.chirp_step},
        .points = (((size_t)transforms.count << transforms.log_length) + TILE - 1) / TILE * TILE,
        .from = transforms.samples.buffer ? transforms.samples : transforms.points,
        .between = {transforms.work, transforms.points},
    };
    launch_early_passes(queue, &passage);
    launch_pass(queue, &passage, transforms.points);
    return queue_check(queue, error);
}

// A slice goes through all its passes before the next, so that it stays in the cache between them.
static size_t slice_points(const Device *device, const PairSet *set) {
    size_t most = MIN(device->slice_bytes / sizeof(Sample), (size_t)MOST_SLICE_RATES << set->log_samples);
    size_t points = MAX(set->length, TILE);
    while (2 * points <= most) points *= 2;
    return points;
}

// How the spectra use the scratch: a slice between its passes; its powers, if only an autocorrelation wants
// them; and then the totals of all the set's powers and delays.
typedef struct {
    size_t between, powers, totals_a_rate;
} SpectrumBytes;

static SpectrumBytes spectrum_bytes(const Device *device, const PairSet *set) {
    size_t slice = slice_points(device, set);
    return (SpectrumBytes){(pass_count(set->log_length) - 1) * slice * sizeof(Sample),
                           set->autocorrelations && !set->keeps_power ? slice * sizeof(float) : 0,
                           sizeof(Totals) * totals_a_spectrum(set) * set->spectra};
}

Needs opencl_spectra_needs(const Device *device, const PairSet *set) {
    SpectrumBytes bytes = spectrum_bytes(device, set);
    return (Needs){bytes.between + bytes.powers, 2 * bytes.totals_a_rate, .sums = set->autocorrelations};
}

static void launch_powers(Queue *queue, const PairSet *set, const Operands *at, Passage passage,
                          DeviceAddress power, DeviceAddress totals) {
    bool cosine = passage.pass.source == FROM_POWERS;
    launch_early_passes(queue, &passage);
    PowerPass last = {passage.pass, !cosine && (set->keeps_power || set->autocorrelations), cosine};
    totals.offset += sizeof(Totals) * totals_a_spectrum(set) * passage.pass.first_transform;
    LAUNCH(queue, power_pass, passage.points / TILE, last, passage.from, at->rates, power, totals,
           at->findings);
}

bool opencl_spectra(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    SpectrumBytes bytes = spectrum_bytes(queue->device, set);
    DeviceAddress of_powers = address_plus(at->scratch, bytes.between + bytes.powers),
                  of_delays = address_plus(of_powers, bytes.totals_a_rate * set->rate_count);
    size_t all = (size_t)set->rate_count << set->log_samples;
    size_t slice = bytes.between || set->autocorrelations ? slice_points(queue->device, set) : all;
    uint32_t log_padding = set->length < EACH;
    for (size_t first = 0; first < all; first += slice) {
        DeviceAddress power = set->keeps_power ? address_plus(at->power, first * sizeof(float))
                                               : address_plus(at->scratch, bytes.between);
        Passage passage = {
            .pass = {FROM_RATES, set->log_length + log_padding, log_padding,
                     .first_transform = (uint32_t)(first / set->length),
                     .log_spectra = set->log_samples - set->log_length},
            .points = MIN(slice, all - first) << log_padding,
            .from = at->samples,
            .rates = at->rates,
            .between = {at->scratch, address_plus(at->scratch, bytes.between / 2)},
        };
        launch_powers(queue, set, at, passage, power, of_powers);
        if (!set->autocorrelations) continue;
        queue_lap(queue, STAGE_SPECTRA);
        passage.pass.source = FROM_POWERS;
        passage.from = power;
        launch_powers(queue, set, at, passage, power, of_delays);
        queue_lap(queue, STAGE_AUTOCORRELATIONS);
    }
    LAUNCH(queue, join_totals, (size_t)set->rate_count * MAX(set->spectra / THREADS, 1), *set, of_powers,
           of_delays, at->rates, at->sums, at->findings);
    return queue_check(queue, error);
}
