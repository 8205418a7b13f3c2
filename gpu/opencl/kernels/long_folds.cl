// Folds of segments that are too long for local memory. Each is laid out as one run in the card's memory,
// and read through its cache.
#define TILE_SPACE GLOBAL
#include "gpu/opencl/kernels/fold_groups.h"

KERNEL(THREADS)
lay_out_segments(Folding job, BUFFER(const float, power), BUFFER(const float, means), BUFFER(float, tiles)) {
    OPEN(power), OPEN(means), OPEN(tiles);
    fill_column(&job, own_column(&job, block_in_grid(), means), power,
                tiles + block_in_grid() * job.column_stride);
}

KERNEL(THREADS)
long_folds(Folding job, BUFFER(const float, tiles), BUFFER(const float, means), BUFFER(const Rate, rates),
           BUFFER(const float, scales), BUFFER(Findings, findings)) {
    OPEN(tiles), OPEN(means), OPEN(rates), OPEN(scales), OPEN(findings);
    uint32_t tile = (job.first_block + block_in_grid()) / job.parts;
    fold_column(&job, own_column(&job, tile, means), tiles + tile * job.column_stride,
                read_bar(&findings->bars.pulse), rates, scales, findings);
}
