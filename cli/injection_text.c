#include "cli/injection_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *option, *keys;
} KINDS[INJECTION_KINDS] = {
    [INJECT_TONE] = {"tone", "freq, drift, power"},
    [INJECT_BEAM] = {"beam", "freq, drift, power, time, width"},
    [INJECT_PULSES] = {"pulses", "freq, drift, power, time, period, width"},
    [INJECT_TRIPLET] = {"triplet", "freq, drift, power, time, period, width"},
    [INJECT_REPEAT] = {"repeat", "period, drift, power"},
};

static bool assign(Injection *injection, const Header *header, char *assignment, Error *error) {
    double rate = header->sample_rate, duration = header_duration(header);
    const struct {
        const char *name;
        double *value, least, most;
    } keys[] = {
        {"freq", &injection->frequency, -rate / 2, rate / 2},
        {"drift", &injection->drift, -1e9, 1e9},
        {"power", &injection->power, 0, 1e12},
        {"time", &injection->time, 0, duration},
        {"period", &injection->period, 1 / rate, duration},
        {"width", &injection->width, 1 / rate, 1e9},
    };
    const char *name = strsep(&assignment, "="), *known = KINDS[injection->kind].keys;
    for (size_t i = 0; assignment && i < COUNT_OF(keys); i++) {
        if (strcmp(name, keys[i].name) != 0 || !strstr(known, name)) continue;
        double *value = keys[i].value;
        if (text_to_number(assignment, value) && *value >= keys[i].least && *value <= keys[i].most)
            return true;
        return FAIL(error, ERROR_INPUT, "%s is \"%.40s\", but must be a number from %.10g to %.10g", name,
                    assignment, keys[i].least, keys[i].most);
    }
    return FAIL(error, ERROR_INPUT, "\"%.40s\" is not understood; write KEY=VALUE, with a key among %s", name,
                known);
}

// Unless it is given, a pulse's width keeps its share of the period.
static bool settle_width(Injection *injection, const Injection *usual, Error *error) {
    bool pulsed = injection->kind == INJECT_PULSES || injection->kind == INJECT_TRIPLET;
    if (isnan(injection->width))
        injection->width = usual->width * (pulsed ? injection->period / usual->period : 1);
    return !pulsed || injection->width < injection->period ||
           FAIL(error, ERROR_INPUT, "the width must be less than the period, %g s", injection->period);
}

bool injection_from_text(InjectionKind kind, const char *text, const Header *header, Injection *injection,
                         Error *error) {
    Injection usual = *injection = injection_default(kind, header);
    if (strcmp(text, "default") == 0) return true;
    char *copy = allocate_text(error, "%s", text);
    bool done = copy != NULL;
    injection->width = NAN;
    for (char *rest = copy; done && rest;) done = assign(injection, header, strsep(&rest, ","), error);
    free(copy);
    return (done && settle_width(injection, &usual, error)) || FAIL_IN(error, "--%s", KINDS[kind].option);
}
