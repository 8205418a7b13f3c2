// The kernels for any processor: SSE2 on x86-64, NEON on Arm, and whatever the compiler can do elsewhere.
#define LANES 4
#include "client/cpu/kernels/table.h"

const Kernels portable_kernels = {
    .name = "portable",
    .costs = {{1.3e-10, 1.4e-10, 1.8e-9, 9e-10, 5e-11}},
    KERNEL_FUNCTIONS,
};
