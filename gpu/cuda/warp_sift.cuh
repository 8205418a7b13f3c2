// sift_gaussian by a whole warp, a centre to a thread. Every thread gets the same answer.
#pragma once

#include "client/sift/gaussian_sift.h"
#include "gpu/cuda/values.cuh"

__device__ inline bool sift_in_warp(const GaussianSift *sift, const float *floors, Bars bars,
                                    Precision precision, SiftedBin bin, Proposal *proposal) {
    int thread = threadIdx.x % WARP, end = sift->points - sift->edge;
    float highest = 0;
    for (int i = thread; i < sift->points; i += WARP) highest = fmaxf(highest, bin.sums[i * bin.stride]);
    if (!sift_begin(sift, precision, bin, highest_in_warp(highest), proposal)) return false;
    for (int centre = sift->edge + thread; centre < end; centre += WARP)
        if (window_reaches_floor(sift, floors, precision, bin, centre))
            sift_centre(sift, bin, centre, precision, proposal);
    proposal->ceiling = highest_in_warp(proposal->ceiling);
    proposal->may_report = __any_sync(WHOLE_WARP, proposal->may_report);
    return worth_sending(proposal, bars);
}
