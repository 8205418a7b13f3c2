// Keeps the latest stretch of every subband, quantised, in a scratch file that has no name.
// Each block of about a second is scaled on its own, so the quantiser follows the receiver's gain.
#pragma once

#include "workunits/workunit.h"

typedef struct Spool Spool;

// `bits` is for each part of a sample. At least `kept` samples of each subband stay to be fetched.
Spool *spool_create(const char *folder, size_t subband_count, uint32_t bits, uint32_t kept, Error *error);
void spool_destroy(Spool *spool);

// Takes HOP samples. The subbands come in turn.
bool spool_add(Spool *spool, size_t subband, const Sample *hop, Error *error);

// Stores a last, short block. Nothing may be added afterwards.
bool spool_finish(Spool *spool, Error *error);

// How many samples of each subband have been stored.
uint64_t spool_length(const Spool *spool);

// Fills the payload, for as many samples as the header says. `start` is a whole number of hops.
bool spool_fetch(const Spool *spool, size_t subband, uint64_t start, Workunit *workunit, Error *error);
