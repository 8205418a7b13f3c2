// The passes of a transform. The first de-chirps as it reads. The last may keep only the powers, with each
// spectrum's sum and peak.
#include "gpu/kernels/findings.h"
#include "gpu/opencl/kernels/fft.h"

KERNEL(THREADS)
transform_pass(Pass pass, BUFFER(const float2, from), BUFFER(const Rate, rates), BUFFER(float2, to)) {
    OPEN(from), OPEN(rates), OPEN(to);
    SHARED float tile[TILE];
    float2 points[EACH];
    load_points(points, &pass, from, rates);
    barrier(CLK_GLOBAL_MEM_FENCE); // a last pass may work in place
    Outlet outlet = transform_tile(points, &pass, tile);
    UNROLLED for (uint32_t i = 0; i < EACH; i++) to[outlet.first + reversed(i) * outlet.stride] = points[i];
}

// Of some powers. Bin 0 counts toward the sum, but is never a peak.
typedef struct {
    float sum, top;
} Totals;

// Only the shortest spectra are padded, to fill a thread. Their bins are in the first half of its registers.
DEVICE_FUNCTION uint32_t bin_in(const Pass *pass, Outlet outlet, uint32_t i) {
    return (low_bits(outlet.first, pass->log_length) + reversed(i) * outlet.stride) >> pass->log_padding;
}

DEVICE_FUNCTION Totals take_powers(const float2 *points, const PowerPass *job, Outlet outlet,
                                   uint32_t probed_bin, GLOBAL float *power, GLOBAL Findings *findings) {
    Totals totals = {0, 0};
    float inverse_length = 1 / (float)job->set.length, probed = 0;
    bool holds_probe = false;
    UNROLLED for (uint32_t i = 0; i < EACH; i++) {
        if (i >= EACH / 2 && job->pass.log_padding) continue;
        uint32_t bin = bin_in(&job->pass, outlet, i);
        float value = (points[i].x * points[i].x + points[i].y * points[i].y) * inverse_length;
        if (job->set.keeps_power || job->set.autocorrelations) power[bin] = value;
        if (bin == probed_bin) probed = value, holds_probe = true;
        totals.sum += value;
        if (i > 0 || bin > 0) totals.top = fmaxf(totals.top, value);
    }
    if (holds_probe) findings->probed_power = probed;
    return totals;
}

// The cosine transform is the real part of the reordered powers' FFT, turned by a quarter of a sample.
// Delays from half the length on are not searched. They are in the odd registers.
DEVICE_FUNCTION Totals take_delays(const float2 *points, const PowerPass *job, Outlet outlet) {
    Totals totals = {0, 0};
    UNROLLED for (uint32_t i = 0; i < EACH; i += 2) {
        if (i >= EACH / 2 && job->pass.log_padding) continue;
        uint32_t delay = bin_in(&job->pass, outlet, i);
        float sum =
            delay ? complex_product(points[i], turn_phasor(delay << (30 - job->set.log_length))).x : 0;
        totals.sum += sum * sum;
        totals.top = fmaxf(totals.top, sum * sum);
    }
    return totals;
}

// Each thread's totals have a place in the tile, with a gap after every 16 to spread them over the banks.
DEVICE_FUNCTION LOCAL Totals *totals_of_thread(LOCAL float *tile, uint32_t thread) {
    return (LOCAL Totals *)tile + thread + thread / 16;
}

DEVICE_FUNCTION Totals gather(LOCAL float *tile, uint32_t first, uint32_t count, uint32_t apart) {
    Totals totals = {0, 0};
    for (uint32_t thread = first; thread < first + count; thread += apart) {
        totals.sum += totals_of_thread(tile, thread)->sum;
        totals.top = fmaxf(totals.top, totals_of_thread(tile, thread)->top);
    }
    return totals;
}

// A spectrum that several blocks work on, or that has an autocorrelation, is left for conclude_spectra.
DEVICE_FUNCTION void add_to_sums(GLOBAL SpectrumSums *sums, Totals totals, bool cosine) {
    atomic_add_float(cosine ? &sums->autocorrelation_sum : &sums->sum, totals.sum);
    raise_to(cosine ? &sums->autocorrelation_top : &sums->top, totals.top);
}

KERNEL(THREADS)
power_pass(PowerPass job, BUFFER(const float2, from), BUFFER(const Rate, rates), BUFFER(float, power),
           BUFFER(SpectrumSums, sums), BUFFER(Findings, findings)) {
    OPEN(from), OPEN(rates), OPEN(power), OPEN(sums), OPEN(findings);
    SHARED float tile[TILE];
    const PairSet *set = &job.set;
    float2 points[EACH];
    load_points(points, &job.pass, from, rates);
    Outlet outlet = transform_tile(points, &job.pass, tile);

    uint32_t thread = thread_in_block(), transform = outlet.first >> job.pass.log_length;
    uint32_t in_set = job.pass.first_spectrum + transform, spectrum = in_set & (set->spectra - 1);
    uint32_t pair = rates[in_set >> (set->log_samples - set->log_length)].pair[0];
    Probe probe = findings->probe;
    uint32_t probed_bin = probe.pair == pair && probe.spectrum == spectrum ? probe.bin : UINT32_MAX;
    *totals_of_thread(tile, thread) =
        job.cosine
            ? take_delays(points, &job, outlet)
            : take_powers(points, &job, outlet, probed_bin, power + (transform << set->log_length), findings);
    block_barrier();

    // The team that shares a spectrum is gathered in two rounds, by few threads that lie together.
    uint32_t team = min(1U << (job.pass.log_length - LOG_EACH), (uint32_t)THREADS), squad = min(team, 16U);
    if (thread * squad < THREADS) {
        Totals totals = gather(tile, thread * squad, squad, 1);
        *totals_of_thread(tile, thread * squad) = totals;
    }
    block_barrier();
    bool concluded = set->length <= TILE && !set->autocorrelations;
    if (thread % team == 0) {
        Totals totals = gather(tile, thread, team, squad);
        if (concluded)
            offer_spike(set, findings, pair, spectrum, totals.sum, totals.top);
        else
            add_to_sums(sums + in_set, totals, job.cosine);
    }
    if (thread == THREADS - 1 && concluded)
        add_to_mean_power(set, findings, pair, gather(tile, 0, THREADS, squad).sum);
}
