#include "workunits/synth.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/random.h"
#include "workunits/header_compose.h"

// Complex Gaussian noise has an exponential power and a uniform phase.
void synth_noise(const Header *header, uint64_t seed, Sample *samples) {
    uint64_t stream = random_at(seed, 0);
    for (uint64_t i = 0; i < header->sample_count; i++) {
        double uniform = ((double)(random_at(stream, 2 * i) >> 12) + 0.5) * 0x1p-52;
        double amplitude = sqrt(-exact_log(uniform));
        Phasor turn = phasor(random_at(stream, 2 * i + 1));
        samples[i] = (Sample){(float)(amplitude * turn.re), (float)(amplitude * turn.im)};
    }
}

// The share of its greatest amplitude that the signal has at a time.
static double envelope(const Injection *injection, double time) {
    double since = time - injection->time;
    if (injection->kind == INJECT_BEAM) {
        double widths = since / injection->width;
        return fabs(widths) < 10 ? exact_exp(-2 * M_LN2 * widths * widths) : 0;
    }
    if (injection->kind != INJECT_PULSES && injection->kind != INJECT_TRIPLET) return 1;
    double burst = round(since / injection->period);
    if (injection->kind == INJECT_TRIPLET && fabs(burst) > 1) return 0;
    return fabs(since - burst * injection->period) <= injection->width / 2;
}

void synth_inject(const Header *header, uint64_t seed, const Injection *injection, Sample *samples) {
    uint64_t stream = random_at(seed, 1);
    uint64_t repeat =
        (uint64_t)fmin(fmax(round(injection->period * header->sample_rate), 1), header->sample_count);
    double strongest = sqrt(injection->power);
    for (uint32_t i = 0; i < header->sample_count; i++) {
        double time = i / header->sample_rate, amplitude = strongest * envelope(injection, time);
        if (amplitude == 0) continue;
        // Workunits hold the conjugate of ordinary I/Q, so a positive frequency turns backward.
        Turn angle = turn_from(-(injection->frequency + injection->drift * time / 2) * time);
        if (injection->kind == INJECT_REPEAT) angle += random_at(stream, i % repeat);
        Phasor turn = phasor(angle);
        samples[i].re += (float)(amplitude * turn.re);
        samples[i].im += (float)(amplitude * turn.im);
    }
}

// The share of a weak signal's power that survives quantising.
static double efficiency(uint32_t bits_per_sample) {
    if (bits_per_sample == 2) return 2 / M_PI;
    return bits_per_sample == 4 ? 0.88 : 1;
}

// Each power is what the FFT length that suits the signal needs for its threshold, and a margin. The
// frequencies fall on bins, and the bursts fill whole spectra.
Injection injection_default(InjectionKind kind, const Header *header) {
    double duration = header_duration(header), rate = header->sample_rate, samples = header->sample_count;
    double longest = fmin(samples / 8, 1 << 17), unit = 1 / efficiency(header->bits_per_sample);
    double crossing = duration / fmax(header->angle_range / header_beam(header), 1);
    double beam_length = samples / header->settings.gauss_pot_length;
    switch (kind) {
    case INJECT_BEAM:
        return (Injection){kind, 17 * unit / beam_length, -rate / 4, 0, duration / 2, 0, crossing};
    case INJECT_PULSES:
        return (Injection){kind, 0.25 * unit, rate * 5 / 16, 0, 16 / rate, 512 / rate, 32 / rate};
    case INJECT_TRIPLET:
        return (Injection){kind, unit * unit, -rate / 8, 0, duration / 2 + 16 / rate, 640 / rate, 32 / rate};
    case INJECT_REPEAT: return (Injection){kind, 7 * unit / sqrt(longest), 0, 0, 0, longest / 8 / rate, 0};
    default: return (Injection){kind, 25 * unit / longest, rate / 8, 0, 0, 0, 0};
    }
}

bool synth_begin(Workunit *workunit, uint32_t sample_count, double angle_range, double drift_limit,
                 Error *error) {
    *workunit = (Workunit){0};
    Header *header = &workunit->header;
    if (!header_init_default(header, error)) return false;
    header_resize(header, sample_count);
    header->angle_range = angle_range;
    if (header_point(header, header->pointings->ra_hours, header->pointings->dec_degrees, error) &&
        header_limit_drift(header, drift_limit * 3 / 10, drift_limit, error))
        return true;
    header_free(header);
    return false;
}

bool synth_finish(Workunit *workunit, uint64_t seed, const Injection *injections, size_t count,
                  Error *error) {
    if (!header_compose(&workunit->header, error)) return false;
    Sample *samples = allocate(workunit->header.sample_count, sizeof *samples, error);
    if (!samples) return false;
    synth_noise(&workunit->header, seed, samples);
    for (size_t i = 0; i < count; i++) synth_inject(&workunit->header, seed + i, &injections[i], samples);
    bool done = workunit_pack(workunit, samples, error) && workunit_seal(workunit, error);
    free(samples);
    return done;
}
