// What the kernels of the shared transforms have in common.
#pragma once

#include "gpu/kernels/findings.h"
#include "gpu/node_set.h"

// A point of a transform is 8 bytes: a complex float or, in half precision, two real parts and two imaginary.
#ifdef __CUDACC__
#define EACH_LANE(lane, set)                                                                                 \
    _Pragma("unroll") for (uint32_t lane = 0; lane < 2; lane++) if (lane <= (set).in_half)

DEVICE_FUNCTION float2 lane_of_point(const NodeSet *set, float2 point, uint32_t lane) {
    if (!set->in_half) return point;
    half2 re = reinterpret_cast<half2 &>(point.x), im = reinterpret_cast<half2 &>(point.y);
    return lane ? make_float2(__high2float(re), __high2float(im))
                : make_float2(__low2float(re), __low2float(im));
}

DEVICE_FUNCTION float2 point_of_lanes(const NodeSet *set, const float2 *lanes) {
    if (!set->in_half) return lanes[0];
    half2 re = __floats2half2_rn(lanes[0].x, lanes[1].x), im = __floats2half2_rn(lanes[0].y, lanes[1].y);
    return make_float2(reinterpret_cast<float &>(re), reinterpret_cast<float &>(im));
}
#else
#define EACH_LANE(lane, set) for (uint32_t lane = 0; lane < 1; lane++)
#define lane_of_point(set, point, lane) (point)
#define point_of_lanes(set, lanes) (lanes)[0]
#endif

DEVICE_FUNCTION float square_of(float2 value) {
    return value.x * value.x + value.y * value.y;
}

// 0 for positive rates and 1 for negative.
DEVICE_FUNCTION uint32_t sign_in_lane(const NodeSet *set, uint32_t lane) {
    return set->negative + lane;
}

// A rate's chirp less a node's, from the size of the first.
DEVICE_FUNCTION uint64_t chirp_past_node(const NodeSet *set, uint64_t size, uint32_t node, uint32_t lane) {
    uint64_t apart = size - (set->least_chirp + node * set->spacing);
    return sign_in_lane(set, lane) ? -apart : apart;
}

// A transform keeps the power, so this is the mean at every rate. See scale_samples.
DEVICE_FUNCTION float spectrum_mean(const NodeSet *set, GLOBAL const float *means, uint32_t spectrum_in_set) {
    return means[(1 << (set->log_samples - set->log_length)) + set->first_spectrum + spectrum_in_set];
}

// Summaries lie as [node][spectrum in the set][lane]. Their `variance` and `edge` are kept as plain sums.
DEVICE_FUNCTION uint32_t summary_index(const NodeSet *set, uint32_t node, uint32_t spectrum_in_set,
                                       uint32_t lane) {
    return ((node << set->log_spectra) + spectrum_in_set) * 2 + lane;
}

// Many threads may come with the same news, and reading is cheaper.
DEVICE_FUNCTION void raise_ceiling(GLOBAL float *ceiling, float value) {
    if (value > read_bar(ceiling)) raise_to(ceiling, value);
}
