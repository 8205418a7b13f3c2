// Waterfalls of whole recordings, pieced together from their workunits' thumbnails.
#pragma once

#include "candidates/survey.h"
#include "report/json.h"

// Prints an array. Scans that are near in time and frequency share a panel, which has its `across` and `down`
// and, if any thumbnail is to be had, a `picture`. Those with the best sources come first, and there are a
// few at most.
bool panels_print(Json *json, const char *name, Survey *survey, Error *error);
