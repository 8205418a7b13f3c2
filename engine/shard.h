// One of several processes that share a list of work, with no word between them.
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint64_t index, count;
} Shard;

// Reads "I/N", in which I counts from 0. NULL is the whole: 0/1.
bool shard_parse(const char *text, Shard *shard, Error *error);

// Neighbours in a list cost about the same, so they are dealt out in turn.
static inline bool shard_holds(Shard shard, uint64_t ordinal) {
    return ordinal % shard.count == shard.index;
}

// How many of a list's items it holds.
static inline uint64_t shard_share(Shard shard, uint64_t items) {
    return items / shard.count + (shard.index < items % shard.count);
}
