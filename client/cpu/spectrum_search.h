// Makes a pair's own spectra, and searches each for spikes and autocorrelations while it is in cache.
#pragma once

#include "client/cpu/bin_search.h"
#include "client/spectra.h"

// One thread's memory for transforms.
typedef struct {
    void *work, *chirp_table;
    void *room;     // for a pair's powers, or for what a shared transform needs
    Spectra *exact; // for an autocorrelation that is too short for the kernels
} Workspace;

// `shared_room` is in bytes. It is to be freed even after a failure.
bool workspace_create(const Prepared *prepared, size_t shared_room, Workspace *space, Error *error);
void workspace_free(Workspace *space);

// Ready for any spectrum.
Transform transform_at(const Workspace *space, const Job *job, const LengthPlan *at, Turn chirp, float scale);

// Makes a spectrum's even or odd cells, whose mean power should be `expected`. Returns the highest power.
float transform_cells(Job *job, Transform *transform, uint32_t spectrum, bool odd, PackedCell *cells,
                      float expected);

// All of the job's current pair.
bool search_pair(Workspace *space, BinSearch *bins, Job *job);

// One of its spectra, of SHORTEST_LONG_TRANSFORM or more. Leaves the workspace's room alone.
bool search_one_spectrum(Workspace *space, Job *job, uint32_t spectrum);
