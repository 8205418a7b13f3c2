// Holds one claim against the samples.
#pragma once

#include "client/examine.h"
#include "validator/claim.h"

// Every number within its tolerance, and the same profile but for rounding.
bool sighting_bears_out(const Signal *seen, const Signal *claimed);

// Examines a place as no search can have been laxer: with the Gaussian gate open.
void examine_openly(Examiner *examiner, const Place *place, Witness witness);

// If the claim does not hold, `why` says what the samples have instead.
bool claim_holds(const Prepared *prepared, Examiner *examiner, Claim claim, Error *why);
