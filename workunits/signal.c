#include "workunits/signal.h"

#include <float.h>
#include <math.h>

#include "base/text.h"

#define ALL ((1U << SIGNAL_KINDS) - 1)
#define OF(kind) (1U << (kind))

#define REAL(name, kinds, unit)                                                                              \
    { {#name, offsetof(Signal, name), FIELD_REAL, -DBL_MAX, DBL_MAX, false}, kinds, false, unit }
#define WHOLE(name, type, kinds)                                                                             \
    { {#name, offsetof(Signal, name), type, 0, MAX_SAMPLES, false}, kinds, false, "" }
#define ZERO(text, kinds)                                                                                    \
    { {.name = (text)}, kinds, true, "" }

const SignalField SIGNAL_FIELDS[] = {
    REAL(peak_power, ALL, ""),
    REAL(mean_power, ALL, ""),
    REAL(time, ALL, "jd"),
    REAL(ra, ALL, "hours"),
    REAL(decl, ALL, "deg"),
    ZERO("q_pix", ALL),
    REAL(delay, OF(AUTOCORR), "s"),
    REAL(freq, ALL, "hz"),
    REAL(detection_freq, ALL, "hz"),
    ZERO("barycentric_freq", ALL),
    WHOLE(fft_len, FIELD_WHOLE, ALL),
    REAL(chirp_rate, ALL, "hz_per_s"),
    ZERO("rfi_checked", ALL),
    ZERO("rfi_found", ALL),
    ZERO("reserved", ALL),
    REAL(period, OF(PULSE) | OF(TRIPLET), "s"),
    REAL(snr, OF(PULSE), ""),
    REAL(thresh, OF(PULSE), ""),
    REAL(sigma, OF(GAUSSIAN), ""),
    REAL(chisqr, OF(GAUSSIAN), ""),
    REAL(null_chisqr, OF(GAUSSIAN), ""),
    ZERO("score", OF(GAUSSIAN) | OF(PULSE)),
    REAL(max_power, OF(GAUSSIAN), ""),
    WHOLE(len_prof, FIELD_WHOLE, OF(PULSE)),
    REAL(duration, OF(TRACK), "s"),
    REAL(width, OF(TRACK), "hz"),
    REAL(significance, OF(TRACK), ""),
    {{0}, 0, false, NULL},
};

const char *signal_kind_name(SignalKind kind) {
    static const char *const names[SIGNAL_KINDS] = {"spike", "autocorr", "gaussian",
                                                    "pulse", "triplet",  "track"};
    return names[kind];
}

double signal_seconds(const Header *header, const Signal *signal) {
    return (signal->time - header->start_julian_date) * SECONDS_PER_DAY;
}

// A pulse is folded, and a Gaussian lasts, for about as long as the beam takes to cross a point.
double signal_time_watched(const Header *header, const Signal *signal) {
    double spectrum = signal->fft_len / header->sample_rate;
    if (signal->kind == SPIKE || signal->kind == AUTOCORR) return spectrum;
    if (signal->kind == TRACK) return signal->duration;
    if (signal->kind == TRIPLET) return 2 * signal->period + spectrum;
    return header_duration(header) / fmax(header->angle_range / header_beam(header), 1);
}
