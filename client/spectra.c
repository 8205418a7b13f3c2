#include "client/spectra.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/dechirp.h"
#include "dsp/fft.h"
#include "dsp/lanes.h"
#include "workunits/limits.h"

// Names what a buffer holds, so that asking twice costs nothing. A length of 0 means nothing.
typedef struct {
    double drift_rate;
    uint32_t length, row, first, count;
} Label;

struct Spectra {
    const Prepared *prepared;
    Fft *fft;
    double *re, *im;
    double *spectrum, *autocorrelation, *bin, *pair;
    Label spectrum_label, bin_label, pair_label;
};

static bool same_label(Label a, Label b) {
    return a.drift_rate == b.drift_rate && a.length == b.length && a.row == b.row && a.first == b.first &&
           a.count == b.count;
}

Spectra *spectra_create(const Prepared *prepared, uint32_t longest, Error *error) {
    Spectra *spectra = allocate(1, sizeof *spectra, error);
    if (!spectra) return NULL;
    size_t room = longest > DECHIRP_BLOCK ? longest : DECHIRP_BLOCK;
    *spectra = (Spectra){
        .prepared = prepared,
        .fft = fft_create(longest, error),
        .re = allocate_aligned(room, sizeof(double), error),
        .im = allocate_aligned(room, sizeof(double), error),
        .spectrum = allocate(longest, sizeof(double), error),
        .autocorrelation = allocate(longest / 2, sizeof(double), error),
        .bin = allocate(prepared->header->sample_count / MIN_FFT_LENGTH, sizeof(double), error),
    };
    if (spectra->fft && spectra->re && spectra->im && spectra->spectrum && spectra->autocorrelation &&
        spectra->bin)
        return spectra;
    spectra_destroy(spectra);
    return NULL;
}

void spectra_destroy(Spectra *spectra) {
    if (!spectra) return;
    fft_destroy(spectra->fft);
    free(spectra->re);
    free(spectra->im);
    free(spectra->spectrum);
    free(spectra->autocorrelation);
    free(spectra->bin);
    free(spectra->pair);
    free(spectra);
}

static bool pair_is_kept(const Spectra *spectra, double drift_rate, uint32_t length) {
    return same_label(spectra->pair_label, (Label){.drift_rate = drift_rate, .length = length});
}

// Transforms `count` spectra that lie in one de-chirped block, or one that spans several.
static void transform(Spectra *spectra, double drift_rate, size_t length, size_t first, size_t count,
                      double *power) {
    Sweep sweep = {prepared_chirp(spectra->prepared, drift_rate), 0};
    size_t skipped = first * length % DECHIRP_BLOCK, origin = first * length - skipped;
    for (size_t done = 0; done < length; done += DECHIRP_BLOCK)
        dechirp_block(spectra->prepared->samples, origin + done, sweep, spectra->re + done,
                      spectra->im + done);
    double *re = spectra->re + skipped, *im = spectra->im + skipped;
    for (size_t i = 0; i < count; i++) fft_transform(spectra->fft, length, re + i * length, im + i * length);
    for (size_t i = 0; i < count * length; i++) power[i] = re[i] * re[i] + im[i] * im[i];
}

const double *spectra_of(Spectra *spectra, double drift_rate, uint32_t length, uint32_t spectrum) {
    if (pair_is_kept(spectra, drift_rate, length)) return spectra->pair + (size_t)spectrum * length;
    Label label = {.drift_rate = drift_rate, .length = length, .row = spectrum};
    if (!same_label(spectra->spectrum_label, label))
        transform(spectra, drift_rate, length, spectrum, 1, spectra->spectrum);
    spectra->spectrum_label = label;
    return spectra->spectrum;
}

bool spectra_keep_pair(Spectra *spectra, double drift_rate, uint32_t length, Error *error) {
    size_t samples = spectra->prepared->header->sample_count;
    if (!spectra->pair) spectra->pair = allocate(samples, sizeof(double), error);
    if (!spectra->pair) return false;
    size_t together = length < DECHIRP_BLOCK ? DECHIRP_BLOCK / length : 1;
    for (size_t first = 0; first < samples / length; first += together)
        transform(spectra, drift_rate, length, first, together, spectra->pair + first * length);
    spectra->pair_label = (Label){.drift_rate = drift_rate, .length = length};
    return true;
}

// One bin needs no FFT: move it to frequency 0 while de-chirping, and add up each spectrum's samples.
static void sum_bin(Spectra *spectra, Label label) {
    size_t length = label.length, piece = length < DECHIRP_BLOCK ? length : DECHIRP_BLOCK;
    size_t begin = label.first * length, end = begin + label.count * length;
    Sweep sweep = {prepared_chirp(spectra->prepared, label.drift_rate),
                   turn_from((double)label.row / (double)length)};
    double re = 0, im = 0, *power = spectra->bin;
    for (size_t at = begin; at < end; at += piece) {
        size_t offset = at % DECHIRP_BLOCK;
        if (at == begin || offset == 0)
            dechirp_block(spectra->prepared->samples, at - offset, sweep, spectra->re, spectra->im);
        Phasor sum = ordered_sums(spectra->re + offset, spectra->im + offset, piece);
        re += sum.re, im += sum.im;
        if ((at + piece) & (length - 1)) continue;
        *power++ = re * re + im * im;
        re = im = 0;
    }
}

const double *spectra_bin(Spectra *spectra, double drift_rate, uint32_t length, uint32_t bin, uint32_t first,
                          uint32_t count) {
    Label label = {drift_rate, length, bin, first, count};
    if (same_label(spectra->bin_label, label)) return spectra->bin;
    if (pair_is_kept(spectra, drift_rate, length))
        for (size_t i = 0; i < count; i++) spectra->bin[i] = spectra->pair[(first + i) * length + bin];
    else
        sum_bin(spectra, label);
    spectra->bin_label = label;
    return spectra->bin;
}

// Makhoul's ordering, even bins upward and then odd bins downward, makes a cosine transform the real part
// of an FFT turned by a quarter of a sample.
const double *spectra_autocorrelation(Spectra *spectra, double drift_rate, uint32_t length,
                                      uint32_t spectrum) {
    enum { ANCHOR_EVERY = 64 };
    const double *power = spectra_of(spectra, drift_rate, length, spectrum);
    for (size_t i = 0; i < length / 2; i++) {
        spectra->re[i] = power[2 * i];
        spectra->re[length - 1 - i] = power[2 * i + 1];
    }
    memset(spectra->im, 0, length * sizeof(double));
    fft_transform(spectra->fft, length, spectra->re, spectra->im);

    Turn quarter_sample = turn_from(0.25 / length);
    Phasor step = phasor(quarter_sample), turned = {1, 0};
    for (size_t delay = 0; delay < length / 2; delay++) {
        if (delay % ANCHOR_EVERY == 0) turned = phasor(quarter_sample * delay);
        double sum = 2 * (spectra->re[delay] * turned.re - spectra->im[delay] * turned.im);
        spectra->autocorrelation[delay] = sum * sum;
        ROTATE(turned.re, turned.im, step.re, step.im);
    }
    return spectra->autocorrelation;
}
