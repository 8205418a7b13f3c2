// The numbers in a header: where the file has each, where Header keeps it, and its lawful range.
#pragma once

#include "workunits/field.h"

// Of a Header:
extern const Section DATA_DESC, RECEIVER_CFG, SPLITTER_CFG, ANALYSIS_CFG, SUBBAND_DESC, TRACK_CFG;
extern const Field CHECKSUM;

// Of a ChirpRange:
extern const Section CHIRP_PARAMETER;

// Of a Pointing: one of <coords>, and the two that <data_desc> states apart from it.
extern const Section COORDINATE, FIRST_POINTING, LAST_POINTING;
