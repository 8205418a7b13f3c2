// Cuts runs of rates into sets that fit an arena, and queues the stages for each.
#pragma once

#include "gpu/rates.h"

// The smallest arena in which any pair of the workunit can be screened, and the largest that is of use.
typedef struct {
    size_t least, most;
} ArenaRange;

ArenaRange pipeline_arena_range(const Resident *resident);

uint32_t proposal_room(const Workspace *workspace);

// Turns a set's SpectrumSums into proposals.
void conclude_spectra(Queue *queue, const PairSet *set, const Operands *at);

// The list's rates and nodes must be in the workspace.
void pipeline_run(const Resident *resident, const Workspace *workspace, const RateList *list, Bars bars);
