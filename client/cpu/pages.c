#include "client/cpu/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *allocate_pages(size_t bytes, Error *error) {
    size_t rounded = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, rounded);
    if (!memory) {
        error_set(error, ERROR_SYSTEM, "out of memory (%zu MiB more were needed)", rounded >> 20);
        return NULL;
    }
    (void)madvise(memory, rounded, MADV_HUGEPAGE); // only advice
    return memset(memory, 0, bytes);
}
