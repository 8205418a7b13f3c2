// Spectra of the samples around a path, with its drift taken out: a tone that follows it keeps to one cell.
#pragma once

#include "candidates/path.h"
#include "dsp/sample.h"

// A cell is half a bin. The path is in the middle one.
enum { CELLS_EACH_SIDE = 128, DEDRIFTED_CELLS = 2 * CELLS_EACH_SIDE + 1 };

typedef struct {
    float (*power)[DEDRIFTED_CELLS]; // over the noise, for each spectrum; release it with free()
    uint32_t spectra;
    double start, seconds; // of the first spectrum, from J2000, and of each
    double cell_hz;
} Dedrifted;

// The bins are about `bin_hz` wide. Only the spectra in which the path lies within `band` are made, so there
// may be none.
bool dedrift(const Header *header, const Sample *samples, const Path *path, Band band, double bin_hz,
             Dedrifted *dedrifted, Error *error);

// Of the strongest line that keeps within these many Hz and Hz/s of the path: noise gives as strong a one
// exp(-significance) times.
double dedrifted_significance(const Dedrifted *dedrifted, double hz_doubt, double rate_doubt);
