// Saves a search's state, so that any back end on any machine can go on from it. docs/formats.md has the
// layout.
#pragma once

#include <stdio.h>

#include "client/plan.h"
#include "client/search_state.h"
#include "workunits/workunit.h"

// Which search a checkpoint belongs to. It follows a workunit's meaning, not its bytes: the same one
// compressed, renamed or with other line ends has the same key.
typedef struct {
    uint32_t samples_crc, settings_crc;
    uint32_t max_signals, pair_count;
    TrackPlan tracks; // not stored: it follows from the rest
} CheckpointKey;

// `max_signals` is SearchOptions': 0 takes the workunit's.
CheckpointKey checkpoint_key(const Workunit *workunit, const Plan *plan, uint32_t max_signals);

typedef enum {
    CHECKPOINT_LOADED,
    CHECKPOINT_ABSENT,
    CHECKPOINT_UNUSABLE, // damaged, of another search or of a later version: say so, and start again
    CHECKPOINT_UNKNOWN,  // unreadable, or some other kind of file, which a user may not want overwritten
} CheckpointStatus;

// Unless it is loaded, `state` is a search that has not begun. The last two statuses fill `error`.
CheckpointStatus checkpoint_load(const char *path, CheckpointKey key, SearchState *state, Error *error);

// Syncs the new checkpoint and renames it into place. After a failure the old one is intact.
bool checkpoint_save(const char *path, CheckpointKey key, const SearchState *state, Error *error);

// The same two, for bytes in memory and for a stream.
CheckpointStatus checkpoint_parse(const uint8_t *data, size_t size, CheckpointKey key, SearchState *state,
                                  Error *error);
void checkpoint_print(FILE *stream, CheckpointKey key, const SearchState *state);
