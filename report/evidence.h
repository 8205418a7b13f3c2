// What the samples show at a signal, worked out afresh and printed as JSON for the figures of its card.
#pragma once

#include "client/prepared.h"
#include "report/json.h"
#include "workunits/signal.h"

// An object with a `curve`, and a `picture` of the neighbouring bins or, for an autocorrelation, a `zoom`.
bool evidence_print(Json *json, const char *name, const Prepared *prepared, const Signal *signal,
                    Error *error);
