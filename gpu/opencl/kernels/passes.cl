// The passes of a transform. The first de-chirps as it reads. The last may keep only the powers and their
// totals.
#include "gpu/kernels/findings.h"
#include "gpu/opencl/kernels/fft.h"

KERNEL(THREADS)
transform_pass(Pass pass, BUFFER(const float2, from), BUFFER(const Rate, rates), BUFFER(float2, to)) {
    OPEN(from), OPEN(rates), OPEN(to);
    SHARED float2 tile[TILE];
    float2 points[EACH];
    load_points(points, &pass, from, rates);
    transform_tile(points, &pass, tile);
    barrier(CLK_GLOBAL_MEM_FENCE); // a last pass may work in place
    Outlet outlet = outlet_of(&pass);
    to += outlet.first;
    UNROLLED for (uint32_t i = 0; i < EACH; i++, to += outlet.stride) *to = points[reversed(i)];
}

// A thread's values, in the order of their bins. Only the shortest spectra are padded, to fill a thread, and
// their bins are the even ones.
DEVICE_FUNCTION bool is_a_bin(const Pass *pass, uint32_t i) {
    return i % 2 == 0 || !pass->log_padding;
}

// The cosine transform is the real part of the reordered powers' FFT, turned by a quarter of a sample.
// Delay 0, and those from half the length on, are not searched.
DEVICE_FUNCTION void take_delays(float *values, const float2 *points, const Pass *pass, Outlet outlet) {
    uint32_t delay = low_bits(outlet.first, pass->log_length);
    UNROLLED for (uint32_t i = 0; i < EACH; i++, delay += outlet.stride) {
        float sum = complex_product(points[reversed(i)], turn_phasor(delay << (30 - pass->log_length))).x;
        values[i] = i < EACH / 2 && is_a_bin(pass, i) && (i > 0 || delay > 0) ? sum * sum : 0;
    }
}

DEVICE_FUNCTION void take_powers(float *values, const float2 *points, const Pass *pass) {
    float inverse_length = ldexp(1.0f, (int)pass->log_padding - (int)pass->log_length);
    UNROLLED for (uint32_t i = 0; i < EACH; i++) {
        float2 point = points[reversed(i)];
        values[i] = (point.x * point.x + point.y * point.y) * (is_a_bin(pass, i) ? inverse_length : 0);
    }
}

// Which of this thread's values the probe asks for, or EACH or more if none.
DEVICE_FUNCTION uint32_t probed_value(const Pass *pass, GLOBAL const Rate *rates, Probe probe) {
    Outlet outlet = outlet_of(pass);
    uint32_t counted = pass->first_transform + (outlet.first >> pass->log_length);
    uint32_t ahead = (probe.bin << pass->log_padding) - low_bits(outlet.first, pass->log_length);
    bool holds = rates[counted >> pass->log_spectra].pair[0] == probe.pair &&
                 low_bits(counted, pass->log_spectra) == probe.spectrum && (ahead & (outlet.stride - 1)) == 0;
    return holds ? ahead >> (pass->log_length - LOG_EACH) : EACH;
}

// Each thread's totals have a place in the tile, with a gap after every 16 to spread them over the banks.
DEVICE_FUNCTION LOCAL float2 *totals_of(LOCAL float2 *tile, uint32_t thread) {
    return tile + thread + thread / 16;
}

// Of up to 16.
DEVICE_FUNCTION float2 gather(LOCAL const float2 *first, uint32_t count, uint32_t apart) {
    float2 totals = 0;
    UNROLLED for (uint32_t i = 0; i < 16; i++) {
        float2 other = i < count ? first[i * apart] : 0;
        totals = make_float2(totals.x + other.x, fmaxf(totals.y, other.y));
    }
    return totals;
}

// Nothing here waits for an atomic, since a block that lingers keeps the next from starting.
KERNEL(THREADS)
power_pass(PowerPass job, BUFFER(const float2, from), BUFFER(const Rate, rates), BUFFER(float, power),
           BUFFER(Totals, totals), BUFFER(Findings, findings)) {
    OPEN(from), OPEN(rates), OPEN(power), OPEN(totals), OPEN(findings);
    SHARED float2 tile[TILE];
    const Pass *pass = &job.pass;
    float2 points[EACH];
    load_points(points, pass, from, rates);
    uint32_t probed = job.cosine ? EACH : probed_value(pass, rates, findings->probe);
    transform_tile(points, pass, tile);

    Outlet outlet = outlet_of(pass);
    float values[EACH];
    if (job.cosine)
        take_delays(values, points, pass, outlet);
    else
        take_powers(values, points, pass);
    if (job.stores) {
        power += outlet.first >> pass->log_padding;
        UNROLLED for (uint32_t i = 0; i < EACH; i++) {
            if (is_a_bin(pass, i)) *power = values[i], power += outlet.stride;
        }
    }
    if (probed < EACH) {
        float value = 0;
        UNROLLED for (uint32_t i = 0; i < EACH; i++) value = i == probed ? values[i] : value;
        findings->probed_power = value;
    }
    float2 own = make_float2(values[0], low_bits(outlet.first, pass->log_length) ? values[0] : 0);
    UNROLLED for (uint32_t i = 1; i < EACH; i++) own =
        make_float2(own.x + values[i], fmaxf(own.y, values[i]));

    // The team that shares a spectrum is gathered in two rounds, by few threads that lie together.
    uint32_t thread = thread_in_block(), log_team = min(pass->log_length - LOG_EACH, (uint32_t)LOG_THREADS);
    uint32_t squad = 1U << min(log_team, 4U), teams = THREADS >> log_team;
    *totals_of(tile, thread) = own;
    block_barrier();
    if (thread * squad < THREADS)
        *totals_of(tile, thread * squad) = gather(totals_of(tile, thread * squad), squad, 1);
    block_barrier();
    if (thread >= teams) return;
    own = gather(totals_of(tile, thread << log_team), max(1U << log_team >> 4, 1U), 17);
    totals[block_in_grid() * teams + thread] = (Totals){own.x, own.y};
}

DEVICE_FUNCTION Totals all_of(const PairSet *set, GLOBAL const Totals *totals, uint32_t spectrum) {
    Totals all = {0, 0};
    totals += spectrum * totals_a_spectrum(set);
    for (uint32_t i = 0; i < totals_a_spectrum(set); i++)
        all = (Totals){all.sum + totals[i].sum, fmaxf(all.top, totals[i].top)};
    return all;
}

// A thread takes one spectrum, and a block those of one rate. Any with an autocorrelation are left for
// conclude_spectra.
KERNEL(THREADS)
join_totals(PairSet set, BUFFER(const Totals, of_powers), BUFFER(const Totals, of_delays),
            BUFFER(const Rate, rates), BUFFER(SpectrumSums, sums), BUFFER(Findings, findings)) {
    OPEN(of_powers), OPEN(of_delays), OPEN(rates), OPEN(sums), OPEN(findings);
    SHARED float scratch[THREADS];
    uint32_t places = max(set.spectra, (uint32_t)THREADS), rate = thread_in_grid() / places;
    uint32_t spectrum = thread_in_grid() % places, in_set = rate * set.spectra + spectrum,
             pair = rates[rate].pair[0];
    Totals powers = {0, 0};
    if (spectrum < set.spectra) {
        powers = all_of(&set, of_powers, in_set);
        if (set.autocorrelations) {
            Totals delays = all_of(&set, of_delays, in_set);
            sums[in_set] = (SpectrumSums){powers.sum, powers.top, delays.sum, delays.top};
        } else {
            offer_spike(&set, findings, pair, spectrum, powers.sum, powers.top);
        }
    }
    float sum = block_sum(scratch, powers.sum);
    if (thread_in_block() == 0 && !set.autocorrelations) add_to_mean_power(&set, findings, pair, sum);
}
