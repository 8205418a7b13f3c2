#include "validator/claim.h"

#include <stdio.h>

size_t claim_count(const Result *result) {
    size_t count = result->count;
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++) count += result->has_best[kind];
    return count;
}

Claim claim_at(const Result *result, size_t index) {
    if (index < result->count) return (Claim){&result->signals[index], index + 1};
    SignalKind kind = 0;
    for (size_t passed = result->count; kind + 1 < SIGNAL_KINDS; kind++)
        if (result->has_best[kind] && passed++ == index) break;
    return (Claim){&result->best[kind], 0};
}

double signal_rank(const Signal *signal) {
    return signal->kind == PULSE ? signal->snr / signal->thresh : signal->peak_power;
}

ClaimText claim_text(Claim claim) {
    const Signal *signal = claim.signal;
    const char *kind = signal_kind_name(signal->kind);
    ClaimText out;
    int used = claim.number ? snprintf(out.text, sizeof out.text, "signal %zu (%s at ", claim.number, kind)
                            : snprintf(out.text, sizeof out.text, "best_%s (", kind);
    snprintf(out.text + used, sizeof out.text - used, "%.14g Hz, %+.5g Hz/s, fft_len %u)", signal->freq,
             signal->chirp_rate, signal->fft_len);
    return out;
}
