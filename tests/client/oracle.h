// The search as it is defined: every place in order, with no screen, no stripes and no judge.
#pragma once

#include "client/prepared.h"
#include "workunits/result.h"

// It never overflows.
Result search_every_place(const Prepared *prepared);
