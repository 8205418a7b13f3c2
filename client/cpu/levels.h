// The instruction sets that the CPU screen is built for.
#pragma once

#include "client/cpu/kernels.h"

// The levels that this processor can run, from the plainest on. NULL past the last.
const Kernels *usable_level(size_t index);

// The level of that name, or the best if it is NULL.
const Kernels *choose_level(const char *name, Error *error);
