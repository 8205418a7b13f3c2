// Workunits of seeded noise with signals in it. The same recipe gives the same bytes on every machine.
//
//     Workunit workunit;
//     synth_begin(&workunit, 1 << 15, 0.42, 5, &error);
//     workunit.header.settings.spike_thresh = 20; // any change, also to bits_per_sample
//     Injection tone = injection_default(INJECT_TONE, &workunit.header);
//     synth_finish(&workunit, seed, &tone, 1, &error);
#pragma once

#include "workunits/workunit.h"

typedef enum {
    INJECT_TONE,    // steady for the whole workunit
    INJECT_BEAM,    // a tone that crosses the beam at `time`, with `width` between its half-power points
    INJECT_PULSES,  // bursts of a tone, `width` long, centred on `time` and every `period` before and after
    INJECT_TRIPLET, // three such bursts, the middle one at `time`
    INJECT_REPEAT,  // a wide-band waveform, the same again every `period`; its reported delay is twice that
    INJECTION_KINDS
} InjectionKind;

typedef struct {
    InjectionKind kind;
    double power;               // at its strongest, over that of the noise in the whole band
    double frequency;           // Hz from the header's base_hz, at the start
    double drift;               // Hz/s
    double time, period, width; // seconds
} Injection;

// One that a search of this header finds at the usual thresholds, without drift.
Injection injection_default(InjectionKind kind, const Header *header);

// Starts a workunit with a production header, resized. An angle range of 0.42 degrees is a drift scan and
// 0 a stare, at any sample count. The longest two FFT lengths search 0.3 of `drift_limit` (Hz/s).
bool synth_begin(Workunit *workunit, uint32_t sample_count, double angle_range, double drift_limit,
                 Error *error);

// Composes and checks the header, and makes the payload. The workunit is the caller's to free either way.
bool synth_finish(Workunit *workunit, uint64_t seed, const Injection *injections, size_t count, Error *error);

// The two steps before quantising. Each covers the header's sample_count; the noise has a mean power of 1.
void synth_noise(const Header *header, uint64_t seed, Sample *samples);
void synth_inject(const Header *header, uint64_t seed, const Injection *injection, Sample *samples);
