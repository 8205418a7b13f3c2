// Where a survey's workunits lie: in time and frequency, in scans, and on the sky.
#pragma once

#include "candidates/survey.h"

void coverage_free(Coverage *workunit);

// Drops workunits that were given twice, and gathers the rest into scans. It orders them by stride of
// frequency and then by time, and gives each detection its workunit, its J2000 place and its velocity.
bool coverage_arrange(Survey *survey, Error *error);

// Seconds from a detection within which others may be of the same source.
double survey_reach(const Survey *survey, const Detection *detection);

enum { MOST_ALONG = 128 };

typedef struct {
    uint32_t items[MOST_ALONG];
    size_t count;
} Along;

// The workunits with results that a path, carried on for `reach` seconds at each end, may pass through.
// If there are too many, those far off in frequency or time are left out.
void workunits_along(const Survey *survey, const Path *path, double reach, Along *along);

// Whether the telescope is known to have pointed at another place in one workunit than in the other.
bool points_elsewhere(const Coverage *a, SkyPlace at_a, const Coverage *b, SkyPlace at_b);
bool seen_elsewhere(const Survey *survey, const Detection *a, const Detection *b);
