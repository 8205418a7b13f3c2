#include "workunits/signal.h"

const char *signal_kind_name(SignalKind kind) {
    static const char *const names[SIGNAL_KINDS] = {"spike", "autocorr", "gaussian", "pulse", "triplet"};
    return names[kind];
}
