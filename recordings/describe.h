// The header of one workunit of a recording.
#pragma once

#include "recordings/layout.h"
#include "recordings/windows.h"

// The header is composed and checked. It is the caller's to free, also after a failure.
bool describe_workunit(const Layout *layout, const Subband *subband, Window window, Header *header,
                       Error *error);
