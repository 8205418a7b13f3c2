#pragma once

#include <stdbool.h>

// Whether to leave CUDA's teardown to the kernel, which must do it all again anyway. Profilers and leak
// checkers need the tidy way: they get it with STARSIFT_TIDY_EXIT in the environment.
bool exit_is_quick(void);
