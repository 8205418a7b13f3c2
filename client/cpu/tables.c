#include "client/cpu/tables.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

// The bits of `index` mirrored about the binary point: 1 is half a turn, 2 a quarter, 3 three quarters.
static Turn mirrored_turn(uint32_t index) {
    return (Turn)word_reversed(index) << 32;
}

static Sample root(Turn angle) {
    Phasor exact = phasor(angle);
    return (Sample){(float)exact.re, (float)exact.im};
}

static void put_split(float *array, size_t lanes, size_t index, Sample value) {
    float *at = array + 2 * index - (index & (lanes - 1));
    at[0] = value.re;
    at[lanes] = value.im;
}

static bool split_samples(const Prepared *prepared, size_t lanes, Tables *tables, Error *error) {
    size_t count = prepared->header->sample_count;
    float scale = (float)(1 / sqrt(prepared->sample_power));
    tables->samples = allocate_large(count, sizeof(Sample), error);
    tables->energies = allocate(count / SHORTEST_LONG_TRANSFORM, sizeof(double), error);
    if (!tables->samples || !tables->energies) return false;
    for (size_t n = 0; n < count; n++) {
        Sample sample = {prepared->samples[n].re * scale, prepared->samples[n].im * scale};
        put_split(tables->samples, lanes, n, sample);
        tables->energies[n / SHORTEST_LONG_TRANSFORM] += sample.re * sample.re + sample.im * sample.im;
    }
    return true;
}

float spectrum_mean(const Tables *tables, uint32_t length, uint32_t spectrum) {
    const size_t blocks = length / SHORTEST_LONG_TRANSFORM;
    double sum = 0;
    for (size_t i = 0; i < blocks; i++) sum += tables->energies[spectrum * blocks + i];
    return (float)(sum / length);
}

static bool make_spectrum_roots(size_t longest, size_t lanes, Tables *tables, Error *error) {
    size_t blocks = longest / lanes + SHORTEST_LONG_TRANSFORM;
    tables->roots = allocate(blocks / 2, sizeof(Sample), error);
    tables->lane_roots = allocate_aligned(blocks + lanes, sizeof(Sample), error);
    if (!tables->roots || !tables->lane_roots) return false;
    for (size_t b = 0; b < blocks / 2; b++) tables->roots[b] = root(mirrored_turn(2 * b));
    for (size_t b = 0; b < blocks; b++)
        put_split(tables->lane_roots, lanes, b, root(mirrored_turn(b * lanes)));
    return true;
}

static bool make_autocorrelation_roots(size_t length, size_t lanes, Tables *tables, Error *error) {
    size_t vectors = length / 2 / lanes;
    tables->joining_roots = allocate_aligned(vectors * lanes, sizeof(Sample), error);
    tables->delay_roots = allocate(vectors / 2, sizeof *tables->delay_roots, error);
    if (!tables->joining_roots || !tables->delay_roots) return false;
    for (size_t size = vectors; size > 2; size /= pass_radix(size / 2)) {
        Turn step = (UINT64_C(1) << 63) / (size * lanes / 2);
        for (size_t j = 0; j < size * lanes / pass_radix(size / 2); j++) {
            put_split(tables->joining_roots, lanes, size / 2 * lanes + j, root(j * step));
        }
    }
    Turn step = (UINT64_C(1) << 62) / length * lanes;
    for (size_t v = 0; v < vectors / 2; v++)
        tables->delay_roots[v][0] = root(v * step), tables->delay_roots[v][1] = root(5 * v * step);
    return true;
}

bool tables_create(const Prepared *prepared, size_t lanes, Tables *tables, Error *error) {
    *tables = (Tables){0};
    bool made = split_samples(prepared, lanes, tables, error) &&
                make_spectrum_roots(prepared->plan.longest_length, lanes, tables, error);
    for (size_t log_length = 0; made && log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &prepared->plan.lengths[log_length];
        if (at->pair_count && at->autocorrelations && at->length >= SHORTEST_AUTOCORRELATION) {
            made = make_autocorrelation_roots(at->length, lanes, tables, error);
        }
    }
    if (!made) tables_free(tables);
    return made;
}

void tables_free(Tables *tables) {
    free(tables->samples);
    free(tables->energies);
    free(tables->roots);
    free(tables->lane_roots);
    free(tables->joining_roots);
    free(tables->delay_roots);
    *tables = (Tables){0};
}
