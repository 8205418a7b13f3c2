// By how much two signals may differ, field by field.
#pragma once

#include <stddef.h>

#include "workunits/signal.h"

typedef enum {
    FOR_COMPARISON, // between two results
    FOR_AUDIT,      // between a result and the samples: every number that a signal states
} Purpose;

typedef enum {
    MEASURE_ABSOLUTE,
    MEASURE_RELATIVE, // to the larger
    MEASURE_HOURS,    // absolute, around a circle of 24
    MEASURE_COUNT,    // a uint32_t, which must be equal
} Measure;

typedef struct {
    const char *name; // of the field
    size_t offset;    // in a Signal
    Measure measure;
    double tolerance;
    unsigned compared_in, audited_in; // a bit for each kind
} Rule;

enum { MOST_RULES = 13 };

typedef struct {
    const Rule *items[MOST_RULES];
    size_t count;
} Rules;

// The rule that two signals strain most. They match if `size` is at most 1.
typedef struct {
    double size; // in tolerances
    const Rule *rule;
} Gap;

Rules rules_of(SignalKind kind, Purpose purpose);
double ruled_value(const Rule *rule, const Signal *signal);

// In tolerances. It is symmetric, and never shrinks as `b` moves away from `a`.
double rule_gap(const Rule *rule, double a, double b);

// The signals are of one kind.
Gap signal_gap(const Signal *a, const Signal *b, Purpose purpose);
