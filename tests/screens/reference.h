// What the plain screen finds in a workunit, and how another screen's output is held against it.
#pragma once

#include "client/examine.h"
#include "client/screen.h"

typedef struct {
    const Prepared *prepared;
    Bars bars;
    StripeOutput *output; // of the whole plan, in search order
    Examiner *examiner;
} Reference;

// The five kinds of signal, then these.
enum { CHECK_PROBE = CLASSIC_KINDS, CHECK_MEAN_POWER, CHECK_COUNT };

typedef struct {
    size_t checked[CHECK_COUNT];
    double worst[CHECK_COUNT]; // error, as a share of the slack
    size_t faults;
    bool quiet; // else the first faults are printed
} Findings;

const char *check_name(int check);

bool reference_create(const Prepared *prepared, Bars bars, Reference *reference, Error *error);
void reference_free(Reference *reference);

// The highest rank of that kind, or minus infinity.
float reference_leader(const Reference *reference, SignalKind kind);

// A bit for each kind that has a reportable signal.
unsigned reportable_kinds(const Reference *reference);

// Nothing is missed, every value lies within its slack, and every ceiling holds. The stripe's bars must be
// no lower than the reference's. Sorts the output.
void compare_output(const Reference *reference, const Stripe *stripe, StripeOutput *output, double tolerance,
                    Findings *findings);
