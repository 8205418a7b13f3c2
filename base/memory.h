#pragma once

#include <stddef.h>

#include "base/error.h"

enum { CACHE_LINE = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Zeroed room for `count` items, to be released with free().
void *allocate(size_t count, size_t item_size, Error *error);

// The same, starting on a cache line.
void *allocate_aligned(size_t count, size_t item_size, Error *error);

// Zeroed room for megabytes, to be released with free(), in huge pages where the system grants them. They
// spare long strides the TLB, and spread evenly over the caches.
void *allocate_large(size_t count, size_t item_size, Error *error);

// Makes a growing array hold at least `needed` items. Returns its new place, or NULL with the old one intact.
void *reserve(void *items, size_t *capacity, size_t needed, size_t item_size, Error *error);

// Formats into new memory, to be released with free().
char *allocate_text(Error *error, const char *format, ...) PRINTF_LIKE(2);
