// Making a header: its usual values, changes to them, and its text.
#pragma once

#include "workunits/header.h"

// A production workunit's values: 2^20 samples of a drift scan. Change them, then call header_compose.
bool header_init_default(Header *header, Error *error);

// Changes the sample count and keeps the search's shape: the FFT lengths and the slew limits
// follow, and the pointings are stretched over the new duration.
void header_resize(Header *header, uint32_t sample_count);

// Makes the pointings a line that leaves this place at the start time and sweeps `angle_range` eastward.
bool header_point(Header *header, double ra_hours, double dec_degrees, Error *error);

// Searches drift rates up to `limit` Hz/s, and at the two longest FFT lengths up to `fine_limit`.
bool header_limit_drift(Header *header, double fine_limit, double limit, Error *error);

// Asks for tracks up to `drift_limit` Hz/s, beside the five kinds or `alone`. A `coherence` of 0 is the
// usual.
void settings_add_tracks(Settings *settings, double drift_limit, double coherence, bool alone);

// Changes one number of <analysis_cfg> or <track_cfg>, given as "spike_thresh=22".
bool header_assign(Header *header, const char *assignment, Error *error);

// Writes `text` afresh from the fields, and checks them.
bool header_compose(Header *header, Error *error);
