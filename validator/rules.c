#include "validator/rules.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    SPIKES = 1 << SPIKE,
    AUTOCORRS = 1 << AUTOCORR,
    GAUSSIANS = 1 << GAUSSIAN,
    PULSES = 1 << PULSE,
    TRIPLETS = 1 << TRIPLET,
    TRACKS = 1 << TRACK,
    ALL = SPIKES | AUTOCORRS | GAUSSIANS | PULSES | TRIPLETS | TRACKS,
};

#define FIELD(name) #name, offsetof(Signal, name)

static const Rule RULES[] = {
    {FIELD(freq), MEASURE_ABSOLUTE, 0.01, ALL, ALL},
    {FIELD(time), MEASURE_ABSOLUTE, 1.0 / SECONDS_PER_DAY, ALL, ALL},
    {FIELD(chirp_rate), MEASURE_ABSOLUTE, 0.01, ALL, ALL},
    {FIELD(fft_len), MEASURE_COUNT, 0.01, ALL, ALL},
    {FIELD(ra), MEASURE_HOURS, 0.00066, ALL, ALL},
    {FIELD(decl), MEASURE_ABSOLUTE, 0.01, ALL, ALL},
    {FIELD(peak_power), MEASURE_RELATIVE, 0.01, ALL, ALL},
    {FIELD(mean_power), MEASURE_RELATIVE, 0.01, GAUSSIANS | PULSES | TRIPLETS, ALL},
    {FIELD(delay), MEASURE_RELATIVE, 0.01, AUTOCORRS, AUTOCORRS},
    {FIELD(sigma), MEASURE_RELATIVE, 0.01, GAUSSIANS, GAUSSIANS},
    {FIELD(chisqr), MEASURE_RELATIVE, 0.01, GAUSSIANS, GAUSSIANS},
    {FIELD(snr), MEASURE_RELATIVE, 0.01, PULSES, PULSES},
    {FIELD(thresh), MEASURE_RELATIVE, 0.01, PULSES, PULSES},
    {FIELD(period), MEASURE_ABSOLUTE, 0.01, PULSES, PULSES},
    {FIELD(period), MEASURE_RELATIVE, 0.01, TRIPLETS, TRIPLETS},
    {FIELD(duration), MEASURE_RELATIVE, 0.01, TRACKS, TRACKS},
    {FIELD(width), MEASURE_RELATIVE, 0.01, TRACKS, TRACKS},
    {FIELD(significance), MEASURE_RELATIVE, 0.01, TRACKS, TRACKS},
    {FIELD(detection_freq), MEASURE_ABSOLUTE, 0.01, 0, ALL},
    {FIELD(null_chisqr), MEASURE_RELATIVE, 0.01, 0, GAUSSIANS},
    {FIELD(max_power), MEASURE_RELATIVE, 0.01, 0, GAUSSIANS},
    {FIELD(len_prof), MEASURE_COUNT, 0.01, 0, PULSES},
};

Rules rules_of(SignalKind kind, Purpose purpose) {
    Rules rules = {0};
    for (const Rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++)
        if ((purpose == FOR_AUDIT ? rule->audited_in : rule->compared_in) & 1U << kind)
            rules.items[rules.count++] = rule;
    return rules;
}

double ruled_value(const Rule *rule, const Signal *signal) {
    const void *at = (const char *)signal + rule->offset;
    if (rule->measure == MEASURE_COUNT) return *(const uint32_t *)at;
    double value = *(const double *)at;
    return rule->measure == MEASURE_HOURS ? value - 24 * floor(value / 24) : value;
}

double rule_gap(const Rule *rule, double a, double b) {
    if (a == b) return 0;
    double apart = fabs(a - b);
    switch (rule->measure) {
    case MEASURE_ABSOLUTE: break;
    case MEASURE_RELATIVE: apart = fmin(apart / fmax(fabs(a), fabs(b)), 1); break;
    case MEASURE_HOURS: apart = fmin(apart, fabs(24 - apart)); break;
    case MEASURE_COUNT: apart = 1; break;
    }
    return apart / rule->tolerance;
}

Gap signal_gap(const Signal *a, const Signal *b, Purpose purpose) {
    Rules rules = rules_of(a->kind, purpose);
    Gap worst = {0, rules.items[0]};
    for (size_t i = 0; i < rules.count; i++) {
        const Rule *rule = rules.items[i];
        double size = rule_gap(rule, ruled_value(rule, a), ruled_value(rule, b));
        if (size > worst.size) worst = (Gap){size, rule};
    }
    return worst;
}
