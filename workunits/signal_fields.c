#include "workunits/signal_fields.h"

#include <float.h>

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
    WHOLE(fft_len, FIELD_POWER_OF_TWO, ALL),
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
    {{0}, 0, false, NULL},
};
