// One queue with its memory, and the runs of a stripe that go through it one after another.
#pragma once

#include "client/sift/rate_groups.h"
#include "gpu/resident.h"

typedef struct {
    Queue *queue;
    DeviceBuffer arena, sums, floors, rates, members, nodes, findings;
} Workspace;

// A stripe's pairs that have one length and are searched alike.
typedef struct {
    uint32_t first_rate, rate_count;
    uint8_t log_length;
    bool pulses, careful, in_half;
    // If they share transforms there are nodes, and the rates are counted among the members.
    uint32_t first_node, node_count;
    RateGroups groups;
} Run;

enum { ARENA_ALIGNMENT = 512 };

// Hands out the next part of an arena.
static inline DeviceAddress carve(DeviceAddress *free_space, size_t bytes) {
    DeviceAddress part = *free_space;
    free_space->offset += (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    return part;
}
