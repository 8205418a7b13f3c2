// `starsift inspect --format sigmf`: the signals of many results, as SigMF annotations of their recording.
#pragma once

#include "workunits/result.h"

// All zeros is empty.
typedef struct {
    Origin first; // the other results must be of the same recording
    struct json_t *captures, *annotations;
} Annotations;

bool annotations_add(Annotations *all, const Header *header, const Result *result, Error *error);

// Prints a whole metadata file, if any result was added, and frees them.
bool annotations_finish(Annotations *all, FILE *stream, Error *error);
