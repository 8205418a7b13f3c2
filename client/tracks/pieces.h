// What the track search has found, piece by piece, and how the pieces become one signal for each source.
#pragma once

#include "client/tracks/path.h"
#include "client/tracks/plan.h"
#include "workunits/result.h"

typedef struct {
    size_t first, count; // of the list's points, in order of time
    double power;        // the mean along it, over the noise
    double significance;
} Piece;

// All zeros is empty.
typedef struct {
    Piece *items;
    size_t count, capacity;
    PathPoint *points;
    size_t point_count, point_capacity;
    uint32_t left_out; // for want of room
} Pieces;

// Fills in the piece's `first`.
bool pieces_add(Pieces *pieces, Piece piece, const PathPoint *points, Error *error);
void pieces_free(Pieces *pieces);

// Appends the tracks to the result, strongest first. The strongest is appended even if it misses
// <track_odds>, so that the result of mere noise can be validated.
bool pieces_report(const Pieces *pieces, const Header *header, const TrackPlan *plan, Result *result,
                   Error *error);
