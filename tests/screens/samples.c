#include "tests/screens/samples.h"

#include <math.h>

#include "client/examine.h"
#include "dsp/fft.h"
#include "dsp/gamma.h"
#include "tests/unit.h"
#include "workunits/synth.h"

enum { SEED = 20 };

static void amplify(Sample *samples, size_t count, float gain) {
    for (size_t n = 0; n < count; n++) samples[n] = (Sample){samples[n].re * gain, samples[n].im * gain};
}

void fill_with_signals(Prepared *prepared, Header *header) {
    synth_noise(header, SEED, prepared->samples);
    for (InjectionKind kind = 0; kind < INJECTION_KINDS; kind++) {
        Injection injection = injection_default(kind, header);
        synth_inject(header, SEED, &injection, prepared->samples);
    }
    amplify(prepared->samples, header->sample_count, 0.005f); // as faint as smoothing leaves them
}

void fill_with_carrier(Prepared *prepared, Header *header) {
    synth_noise(header, SEED, prepared->samples);
    Injection carrier = {.kind = INJECT_TONE, .power = 1e4, .frequency = header->sample_rate * 5 / 32};
    synth_inject(header, SEED, &carrier, prepared->samples);
}

void fill_with_dead_chunk(Prepared *prepared, Header *header) {
    size_t quarter = header->sample_count / 4;
    synth_noise(header, SEED, prepared->samples);
    amplify(prepared->samples + quarter, quarter, 0);
    amplify(prepared->samples + 2 * quarter, quarter, (float)sqrt(SILENCE / 2));
}

void fill_with_constant(Prepared *prepared, Header *header) {
    for (size_t n = 0; n < header->sample_count; n++) prepared->samples[n] = (Sample){0.3f, -0.7f};
}

void fill_with_bursts(Prepared *prepared, Header *header) {
    size_t count = header->sample_count;
    synth_noise(header, SEED, prepared->samples);
    for (size_t n = 1; n <= 3; n++) prepared->samples[count / 7 + n * 700].re = 2000;
    amplify(prepared->samples + count * 3 / 4, 600, 30);
}

// A steady bin but for three evenly spaced points, which are `ratio` times the mean.
static double shaped_power(uint32_t spectrum, uint32_t spectra, uint32_t period, double ratio) {
    bool raised = spectrum % period == 1 && spectrum / period < 3;
    return raised ? ratio * (spectra - 3) / (spectra - 3 * ratio) : 1;
}

static bool ignore(void *context, const Sighting *sighting) {
    (void)context, (void)sighting;
    return true;
}

static void move_peak_thresholds(Prepared *prepared, Settings *settings) {
    Error error;
    bool gate_closed = true;
    Examiner *examiner = examiner_create(prepared, &error);
    assert_non_null(examiner);
    Witness nobody = {ignore, NULL};
    settings->spike_thresh = examine(examiner, &(Place){.kind = SPIKE}, &gate_closed, nobody) * (1 - 1e-9);
    settings->autocorr_thresh =
        examine(examiner, &(Place){.kind = AUTOCORR}, &gate_closed, nobody) * (1 - 1e-9);
    examiner_destroy(examiner);
}

void fill_at_thresholds(Prepared *prepared, Header *header) {
    const uint32_t spectra = header->sample_count / THRESHOLD_LENGTH, period = spectra / 3 - 2;
    const double pulse_ratio = inverse_log_gamma_tail(3, -header->settings.pulse_thresh - log(period)) / 3;
    Error error;
    Fft *fft = fft_create(THRESHOLD_LENGTH, &error);
    assert_non_null(fft);
    for (uint32_t spectrum = 0; spectrum < spectra; spectrum++) {
        double re[THRESHOLD_LENGTH], im[THRESHOLD_LENGTH];
        for (uint32_t bin = 0; bin < THRESHOLD_LENGTH; bin++) {
            double ratio = bin % 2 ? pulse_ratio : header->settings.triplet_thresh;
            double power = shaped_power(spectrum, spectra, period, ratio * (1 + (bin - 100.0) * 2e-8));
            double amplitude = sqrt(power * (1 + bin % 13));
            Phasor phase = phasor(UINT64_C(0x9E3779B97F4A7C15) * bin * (bin + spectrum));
            re[bin] = amplitude * phase.re, im[bin] = amplitude * phase.im;
        }
        fft_transform(fft, THRESHOLD_LENGTH, im, re);
        for (size_t n = 0; n < THRESHOLD_LENGTH; n++) {
            prepared->samples[(size_t)spectrum * THRESHOLD_LENGTH + n] = (Sample){(float)re[n], (float)im[n]};
        }
    }
    fft_destroy(fft);
    prepared->sample_power = 1; // until it is measured: it only decides what is silent
    move_peak_thresholds(prepared, &header->settings);
}
