// The live page that the manager's "Show graphics" opens. It is files in the slot, which a browser reads
// again and again, so it needs no server. Nothing here can fail a task: what cannot be written is left out.
#pragma once

#include "client/prepared.h"
#include "client/search_state.h"

typedef struct Graphics Graphics;

// Writes the page into the current folder. NULL on trouble, which graphics_update and graphics_close accept.
Graphics *graphics_open(const Prepared *prepared, const SearchState *state);
void graphics_close(Graphics *graphics);

char *graphics_url(Graphics *graphics);

// Call it as often as you like: it keeps its own cost under 1% of the time.
void graphics_update(Graphics *graphics, const SearchState *state);
