// The CPU screen's threads. They take pairs in order from whichever stripe in flight has some left, so
// none waits at the end of a stripe.
#pragma once

#include "client/cpu/setup.h"

typedef struct Crew Crew;

// Borrows `setup`.
Crew *crew_start(const Setup *setup, int threads, Leash leash, bool profiling, Error *error);

// Drops the stripes in flight, ends the threads and frees the crew.
void crew_stop(Crew *crew);

bool crew_submit(Crew *crew, const Stripe *stripe, Error *error);

// Waits for the oldest stripe, and adds the processor time that it took to `seconds` if profiling.
bool crew_collect(Crew *crew, Harvest *harvest, ByStage *seconds, Error *error);
