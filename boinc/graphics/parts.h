// What the live page is told, as JSON. live.js reads it.
#pragma once

#include "candidates/odds.h"
#include "client/search_state.h"
#include "report/waterfall.h"

// What was observed. What the header only makes up is left out.
bool print_workunit_part(Json *json, const Header *header, Error *error);

// Members of an open object: how far the search is.
void print_progress_members(Json *json, const Prepared *prepared, const SearchState *state);

// NULL if there is none yet.
const Signal *best_of_kind(const Result *result, SignalKind kind);

// That best, with its odds and its figures.
bool print_best_part(Json *json, const Prepared *prepared, Odds *odds, const Result *result, SignalKind kind,
                     Error *error);
