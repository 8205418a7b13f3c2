// From the tracks that a screen sends to the few that are worth following up: the seeds.
#pragma once

#include "client/tracks/pass.h"

// The strongest first.
typedef struct {
    uint32_t count;
    uint32_t left_out; // for want of room, though their sums alone met <track_odds>
    TreeTrack items[MOST_SEEDS];
} Seeds;

// Whether the plan has such a track.
bool tree_track_is_planned(const TrackPlan *plan, const TreeTrack *track);

// Checks what a screen sent for a pass, and adds the tracks that owe their sums to no stronger one. It
// reorders them. If the screen is wrong it fails with ERROR_DEVICE, and the seeds are as they were.
bool seeds_add_pass(Seeds *seeds, const TrackPass *pass, TreeTracks *sent, double odds, Error *error);
