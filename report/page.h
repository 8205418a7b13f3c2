// Writes the page: the template, style and script of report/page/, around a survey as JSON.
#pragma once

#include "candidates/survey.h"

enum { USUAL_FIGURES = 120 };

typedef struct {
    const char *path;
    const char *title;   // for when the workunits are not all of one recording; it may be NULL
    Survey *survey;      // sifted, and not empty. A workunit that turns out to be bad is counted in it.
    size_t most_figures; // how many detections have their evidence drawn
} Page;

// Fails if writing the page would replace this input.
bool page_spares(const Page *page, const char *input, Error *error);

bool page_write(const Page *page, Error *error);
