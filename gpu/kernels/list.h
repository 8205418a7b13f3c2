// The kernels that are written once for every back end, in the dialect of gpu/kernels/dialect.h.
// gpu/kernels/all.cl includes their sources.
#pragma once

#define EACH_KERNEL(DO)                                                                                      \
    DO(make_track_powers)                                                                                    \
    DO(join_two_spectra)                                                                                     \
    DO(join_quarters)                                                                                        \
    DO(send_boxes)                                                                                           \
    DO(scale_samples)                                                                                        \
    DO(conclude_spectra) DO(make_taps) DO(bound_spikes) DO(part_lags) DO(bound_lags)

#define KERNEL_NAME(name) KERNEL_##name,
typedef enum { EACH_KERNEL(KERNEL_NAME) KERNEL_COUNT } KernelName;

enum { MOST_KERNEL_BUFFERS = 9, KERNEL_THREADS = 256 };
