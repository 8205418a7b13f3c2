// A workunit as tapered spectra that overlap by half, here called frames, in which bright things can be found
// and cut out. What is left is made white and turned back into samples.
#pragma once

#include "client/stop_token.h"
#include "client/tracks/pass.h"
#include "dsp/batch_fft.h"
#include "workunits/workunit.h"

typedef uint32_t BatchBits __attribute__((vector_size(sizeof(Batch)), aligned(4), may_alias));

// Frame f is centred f half-spectra after the first sample. Its bins are counted from the lowest of the band.
typedef struct {
    const TrackPlan *plan;
    const BatchFft *fft;
    uint32_t frames, groups;
    // By group of BATCH frames and then by bin: the upper halves of two floats. 0 is cut out, or silent.
    BatchBits *bins;
    float *frame_scale, *bin_scale; // their product brings the power of noise to 1
    float *window;
    Points *points; // room for one transform
} Spectrogram;

// Free it even after a failure. If it is told to stop, it returns true with the work half done.
bool spectrogram_create(Spectrogram *spectrogram, const Workunit *workunit, const TrackPlan *plan,
                        const BatchFft *fft, StopToken stop_token, Error *error);
void spectrogram_free(Spectrogram *spectrogram);

// Over that of noise, for one bin of one frame and for all the bins of a group.
float spectrogram_power(const Spectrogram *spectrogram, uint32_t frame, uint32_t bin);
void spectrogram_powers(const Spectrogram *spectrogram, uint32_t group, Batch *powers);

// From `low` up to and not including `high`.
void spectrogram_cut(Spectrogram *spectrogram, uint32_t frame, uint32_t low, uint32_t high);

// The samples that are left, as ordinary I/Q with a mean power of CLEAN_POWER. What was cut out or silent is
// filled with artificial noise, so that every track has the same odds.
enum { CLEAN_POWER = 800 };
bool spectrogram_to_samples(Spectrogram *spectrogram, Cell *samples, StopToken stop_token, Error *error);

// The nearest whole numbers up to `limit`, each pair as the two bytes of one.
INLINED void points_to_cells(const Points *points, int32_t limit, BatchBits *cells) {
    const float rounder = 0x1.8p23F; // adding it leaves a whole number in a float's low bits
    typedef int32_t Whole __attribute__((vector_size(sizeof(Batch))));
    Whole parts[2] = {(Whole)(points->re + rounder) - 0x4B400000, (Whole)(points->im + rounder) - 0x4B400000};
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        Whole over = limit - parts[i], under = parts[i] + limit;
        parts[i] += (over & over >> 31) - (under & under >> 31);
    }
    *cells = (BatchBits)((parts[0] & 0xFF) | (parts[1] & 0xFF) << 8);
}
