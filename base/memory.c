#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/process.h"

enum { HUGE_PAGE = 2 << 20 };

static void *checked(void *memory, size_t count, size_t item_size, Error *error) {
    double mebibytes = (double)count * (double)item_size / (1 << 20);
    if (!memory) error_set(error, ERROR_SYSTEM, "out of memory (%.0f MiB more were needed)", mebibytes);
    return memory;
}

void *allocate(size_t count, size_t item_size, Error *error) {
    return checked(calloc(count ? count : 1, item_size), count, item_size, error);
}

void *allocate_aligned(size_t count, size_t item_size, Error *error) {
    if (count > (SIZE_MAX - CACHE_LINE) / item_size) return checked(NULL, count, item_size, error);
    size_t bytes = (count * item_size / CACHE_LINE + 1) * CACHE_LINE;
    void *memory = checked(aligned_alloc(CACHE_LINE, bytes), count, item_size, error);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *allocate_large(size_t count, size_t item_size, Error *error) {
    if (count > (SIZE_MAX - HUGE_PAGE) / item_size) return checked(NULL, count, item_size, error);
    size_t bytes = count * item_size, rounded = ((bytes ? bytes : 1) + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = checked(aligned_alloc(HUGE_PAGE, rounded), count, item_size, error);
    if (!memory) return NULL;
    advise_huge_pages(memory, rounded);
    return memset(memory, 0, bytes);
}

void *reserve(void *items, size_t *capacity, size_t needed, size_t item_size, Error *error) {
    if (items && needed <= *capacity) return items;
    size_t grown = needed + needed / 2 + 8;
    bool fits = grown > needed && grown <= SIZE_MAX / item_size;
    void *moved = checked(fits ? realloc(items, grown * item_size) : NULL, grown, item_size, error);
    if (moved) *capacity = grown;
    return moved;
}

char *allocate_text(Error *error, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, 1, 1, error);
}
