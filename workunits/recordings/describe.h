// The header of one workunit of a recording.
#pragma once

#include "workunits/recordings/layout.h"

typedef struct {
    uint64_t number; // counted through the whole recording
    uint64_t start;  // in the subbands of this capture
    uint32_t length;
} Window;

// The header is composed and checked. It is the caller's to free, also after a failure.
bool describe_workunit(const Layout *layout, const Subband *subband, Window window, Header *header,
                       Error *error);
