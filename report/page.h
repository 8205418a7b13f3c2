// Writes the page: the template, style and script of report/page/, around a catalogue as JSON.
#pragma once

#include "candidates/catalogue.h"
#include "candidates/observation.h"

typedef struct {
    const char *path, *title;
    const Catalogue *catalogue; // sorted
    size_t unreadable;          // results that are not in it
    size_t most_figures;        // how many detections have their evidence drawn
    // Lends the samples of a source that has them, until the next call.
    const Observation *(*observe)(void *context, size_t source, Error *error);
    void *context;
} Page;

// Fails if writing the page would replace this input.
bool page_spares(const Page *page, const char *input, Error *error);

bool page_write(const Page *page, Error *error);
