// A workunit's samples with the bright things taken out and the noise made white, and their spectra for one
// pass.
#pragma once

#include "client/stop_token.h"
#include "client/tracks/pass.h"
#include "client/tracks/pieces.h"
#include "dsp/batch_fft.h"
#include "workunits/workunit.h"

typedef struct {
    const TrackPlan *plan;
    BatchFft *fft;
    Cell *samples;
    Cell *cells; // a row of 2 * length for each spectrum
    Pieces pieces;
} CleanSamples;

// Free them even after a failure. If either of these is told to stop, it returns true with the work half
// done.
bool clean_samples_create(CleanSamples *clean, const Workunit *workunit, const TrackPlan *plan,
                          StopToken stop_token, Error *error);
// Fills in the cells, de-chirping each spectrum by so many cells.
bool clean_samples_transform(CleanSamples *clean, int32_t shear, StopToken stop_token, Error *error);

void clean_samples_free(CleanSamples *clean);
