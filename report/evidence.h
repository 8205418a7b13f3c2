// What the samples show at a signal, worked out afresh and printed as JSON for the figures of its card.
#pragma once

#include <stdio.h>

#include "client/prepared.h"
#include "workunits/signal.h"

// An object with a `curve`, and a `picture` of the neighbouring bins or, for an autocorrelation, a `zoom`.
bool evidence_print(FILE *stream, const Prepared *prepared, const Signal *signal, Error *error);
