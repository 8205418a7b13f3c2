// Folds of segments that fit in a block's local memory.
#define TILE_SPACE LOCAL
#include "gpu/opencl/kernels/fold_groups.h"

KERNEL(THREADS)
folds(Folding job, BUFFER(const float, power), BUFFER(const float, means), BUFFER(const Rate, rates),
      BUFFER(const float, scales), BUFFER(Findings, findings), LOCAL float *tile) {
    OPEN(power), OPEN(means), OPEN(rates), OPEN(scales), OPEN(findings);
    SHARED float bar;
    Column column = own_column(&job, (job.first_block + block_in_grid()) / job.parts, means);
    tile += column_in_tile(&job) * job.column_stride;
    if (thread_in_block() == 0) bar = read_bar(&findings->bars.pulse);
    fill_column(&job, column, power, tile);
    block_barrier();
    fold_column(&job, column, tile, bar, rates, scales, findings);
}
