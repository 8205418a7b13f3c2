// Folds of segments that are too long for local memory. Each two are laid out as one run in the card's
// memory, and read through its cache.
#define TILE_SPACE GLOBAL
#include "gpu/opencl/kernels/fold_groups.h"

KERNEL(THREADS)
lay_out_segments(Folding job, BUFFER(const float, power), BUFFER(const float, means),
                 BUFFER(const float, peaks), BUFFER(uint32_t, tiles)) {
    OPEN(power), OPEN(means), OPEN(peaks), OPEN(tiles);
    fill_twins(&job, own_twins(&job, block_in_grid(), means, peaks), power,
               tiles + block_in_grid() * job.stride);
}

KERNEL(THREADS)
long_folds(Folding job, BUFFER(const uint32_t, tiles), BUFFER(const float, means), BUFFER(const float, peaks),
           BUFFER(const Rate, rates), BUFFER(const float, scales), BUFFER(Findings, findings)) {
    OPEN(tiles), OPEN(means), OPEN(peaks), OPEN(rates), OPEN(scales), OPEN(findings);
    uint32_t tile = (job.first_block + block_in_grid()) / job.parts;
    fold_twins(&job, own_twins(&job, tile, means, peaks), tiles + tile * job.stride,
               read_bar(&findings->bars.pulse), rates, scales, findings);
}
