// Checks that catch a screen whose hardware computes wrongly. Each fails with ERROR_DEVICE.
#pragma once

#include "client/screen.h"
#include "client/spectra.h"

// A place in the stripe that varies with `salt`.
Probe choose_probe(const Plan *plan, uint32_t first_pair, uint32_t pair_count, uint64_t salt);

// Every pair holds the samples' power, the probe is right, and each proposal is a real place with real
// numbers.
bool output_is_sound(const Prepared *prepared, Spectra *spectra, const Stripe *stripe,
                     const StripeOutput *output, Error *error);

// The judge's own `value` for the place, and whether it `reports`, agree with what the screen said.
bool proposal_is_borne_out(const Proposal *proposal, double value, bool reports, Error *error);
