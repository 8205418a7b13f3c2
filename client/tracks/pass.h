// One pass of the track search: what a screen is given, and what it must send back. All its arithmetic is on
// whole numbers modulo 2^16, so every screen sends exactly the same tracks and needs no slack.
//
// The cells are spectra that were de-chirped at the pass's base shear. A short filter along them takes out
// the rest of the drift, in steps of two bins a spectrum: a *rate*, which serves four shears.
#pragma once

#include "client/tracks/plan.h"
#include "client/tracks/tree_track.h"

typedef struct {
    int8_t re, im;
} Cell;

// Its taps are a bin, and so two cells, apart.
typedef struct {
    uint32_t count;
    Cell taps[CHIRP_TAPS];
} ChirpFilter;

typedef struct {
    const TrackPlan *plan;
    const Cell *cells; // for each spectrum a row of 2 * length, which is a circle
    int32_t base_shear;
    ChirpFilter filters[PASS_RATES];

    // The part of the plan that is to be summed. The cells are a whole number of boxes.
    int32_t first_shear, end_shear, first_cell;
    uint32_t cell_count;
} TrackPass;

typedef struct {
    TreeTrack *items;
    size_t count, capacity;
} TreeTracks;

bool tree_tracks_append(TreeTracks *list, const TreeTrack *items, size_t count, Error *error);

// Fills in all but the cells.
void track_pass_init(TrackPass *pass, const TrackPlan *plan, uint32_t index);

static inline uint32_t rate_of_shear(const TrackPass *pass, int32_t shear) {
    return (uint32_t)(shear - pass->base_shear + PASS_SHEARS / 2) / 4;
}

static inline int32_t first_shear_of_rate(const TrackPass *pass, uint32_t rate) {
    return pass->base_shear - PASS_SHEARS / 2 + 4 * (int32_t)rate;
}

// Any cell as its place in a row.
static inline uint32_t cell_in_row(const TrackPlan *plan, int64_t cell) {
    int64_t row_length = 2 * (int64_t)plan->length, rest = cell % row_length;
    return (uint32_t)(rest < 0 ? rest + row_length : rest);
}

// The plain definitions, which the judge uses: where a track is in a spectrum, and its power there.
int64_t tree_track_cell(const TrackPlan *plan, const TreeTrack *track, uint32_t spectrum);
uint32_t tree_track_power(const TrackPass *pass, const TreeTrack *track, uint32_t spectrum);
