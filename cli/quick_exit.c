#include "cli/quick_exit.h"

#include <stdlib.h>

#include "gpu/cuda_screen.h"

bool exit_is_quick(void) {
    return cuda_is_built() && !getenv("STARSIFT_TIDY_EXIT");
}
