// Folds of segments that fit in a block's local memory.
#define TILE_SPACE LOCAL
#include "gpu/opencl/kernels/fold_groups.h"

KERNEL(THREADS)
folds(Folding job, BUFFER(const float, power), BUFFER(const float, means), BUFFER(const float, peaks),
      BUFFER(const Rate, rates), BUFFER(const float, scales), BUFFER(Findings, findings),
      LOCAL uint32_t *tile) {
    OPEN(power), OPEN(means), OPEN(peaks), OPEN(rates), OPEN(scales), OPEN(findings);
    SHARED float bar;
    Twins twins = own_twins(&job, (job.first_block + block_in_grid()) / job.parts, means, peaks);
    tile += twins_in_tile(&job) * job.stride;
    if (thread_in_block() == 0) bar = read_bar(&findings->bars.pulse);
    fill_twins(&job, twins, power, tile);
    block_barrier();
    fold_twins(&job, twins, tile, bar, rates, scales, findings);
}
