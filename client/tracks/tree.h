// The sums of a pass on the CPU: chirp filters and Taylor trees, a tile of cells at a time.
#pragma once

#include "client/stop_token.h"
#include "client/tracks/pass.h"

typedef struct {
    int threads;
    int vector_bytes; // 16, 32 for AVX2 or 64 for AVX-512; 0 for the widest that the processor has
} TreeOptions;

// Appends the pass's tracks in any order. If it is told to stop, it returns true with only some of them.
bool tree_sum_pass(const TrackPass *pass, TreeOptions options, StopToken stop_token, TreeTracks *tracks,
                   Error *error);
