// The numbers of a signal, in the order that a result file has them.
#pragma once

#include "workunits/field.h"
#include "workunits/signal.h"

typedef struct {
    Field field;
    unsigned kinds;   // a bit for each SignalKind that has it
    bool always_zero; // the format has it, and Signal does not
    const char *unit; // or ""
} SignalField;

// Ends with one that has no name.
extern const SignalField SIGNAL_FIELDS[];

static inline bool signal_field_applies(const SignalField *row, SignalKind kind) {
    return row->kinds >> kind & 1;
}
