// The header of one workunit of a recording.
#pragma once

#include "recordings/layout.h"

typedef struct {
    char text[128];
} WorkunitName;

// NAME.WINDOW.SUBBAND, with the polarisation after NAME if the recording has several.
WorkunitName name_workunit(const Layout *layout, const Subband *subband, uint64_t window);

// The header is checked, but has no text yet. It is the caller's to free, also after a failure.
bool describe_workunit(const Layout *layout, const Subband *subband, Window window, Header *header,
                       Error *error);
