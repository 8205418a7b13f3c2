#pragma once

#include <stddef.h>

#include "base/error.h"

// Zeroed room, to be released with free(), in huge pages where the system grants them. They spare the
// transforms' long strides the TLB, and spread evenly over the caches.
void *allocate_pages(size_t bytes, Error *error);
