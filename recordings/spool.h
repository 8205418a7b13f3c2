// Keeps the latest hops of every subband, quantised, in a scratch file that has no name. Threads may use
// different subbands at once.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    const char *folder;
    int file;
    size_t hop_size, hops_kept; // each subband has a ring of so many, of so many bytes
} Spool;

// Close it even after a failure.
bool spool_open(Spool *spool, const char *folder, size_t hop_size, size_t hops_kept, Error *error);
void spool_close(Spool *spool);

bool spool_store(const Spool *spool, size_t subband, uint64_t first_hop, size_t hops, const uint8_t *bytes,
                 Error *error);
bool spool_fetch(const Spool *spool, size_t subband, uint64_t first_hop, size_t hops, uint8_t *bytes,
                 Error *error);
