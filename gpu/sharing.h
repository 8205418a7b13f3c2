// Screens a length whose powers are not kept from the transforms at a few nodes: see gpu/node_set.h.
#pragma once

#include "gpu/workspace.h"

enum {
    PAIRS_A_NODE = 12, // with fewer, transforming each is as quick
    MOST_NODES = MAX_STRIPE_PAIRS / PAIRS_A_NODE + LOG_LENGTHS,
};

// Whether its searches allow a length to share transforms, and whether that device then would.
bool is_shareable(const LengthPlan *at);
bool may_share(const Device *device, const LengthPlan *at, bool in_half);

// The most of an arena that it could use.
size_t sharing_arena_bytes(const Resident *resident, unsigned log_length);

// Makes the run a shared one, with its groups and its count of nodes, if that pays and fits the arena.
void consider_sharing(const Resident *resident, const Stripe *stripe, size_t arena_bytes, Run *run);

// Fills in the run's nodes, and one more that ends their members.
void list_nodes(const Run *run, const Member *members, Node *nodes);

// The run's members and nodes must be in the workspace.
void run_shared(const Resident *resident, const Workspace *workspace, const Run *run, Bars bars);
