#include "recordings/spelling.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"

// Cuts off the first of `endings` that the text has, in either case.
static bool cut_ending(const char *text, size_t *length, const char *const *endings) {
    for (; *endings; endings++) {
        size_t cut = strlen(*endings);
        if (*length < cut || strncasecmp(text + *length - cut, *endings, cut) != 0) continue;
        *length -= cut;
        return true;
    }
    return false;
}

// The prefix becomes an exponent, so that nothing is rounded twice. `exponent` brings the one to take if the
// text has neither prefix nor unit, and takes away its own.
static bool parse_quantity(const char *text, size_t length, const char *const *units, const char **exponent,
                           double *value) {
    bool has_unit = cut_ending(text, &length, units);
    int last = length ? text[length - 1] : 0;
    if (has_unit) last = toupper(last); // nobody means millihertz
    const char *own = last == 'k' || last == 'K' ? "e3" : last == 'M' ? "e6" : last == 'G' ? "e9" : "";
    if (*own) length--;
    if (*own || has_unit) *exponent = own;
    if (length && text[length - 1] == ' ') length--;
    char number[64];
    return snprintf(number, sizeof number, "%.*s%s", (int)length, text, *exponent) < (int)sizeof number &&
           text_to_number(number, value);
}

static const char *const HERTZ[] = {"Hz", NULL}, *const RATES[] = {"Hz", "sps", "S/s", "Sa/s", NULL};

bool frequency_parse(const char *text, double *hz) {
    return parse_quantity(text, strlen(text), HERTZ, &(const char *){""}, hz);
}

bool rate_parse(const char *text, double *hz) {
    return parse_quantity(text, strlen(text), RATES, &(const char *){""}, hz);
}

bool band_parse(const char *text, Band *band) {
    size_t length = strcspn(text, ":");
    const char *high = text[length] ? text + length + 1 : text, *exponent = "";
    if (!parse_quantity(high, strlen(high), HERTZ, &exponent, &band->high_hz) ||
        !parse_quantity(text, length, HERTZ, &(const char *){""}, &band->low_hz))
        return false;
    double shared;
    if (!parse_quantity(text, length, HERTZ, &exponent, &shared) || shared == band->low_hz)
        return band->low_hz <= band->high_hz;
    // "500:2k" can only begin at 500 Hz, and "1.9:2k" is not meant to begin at 1.9. "0.1:2k" might be either.
    if (shared > 0 && shared > 10 * band->high_hz) return band->low_hz <= band->high_hz;
    band->low_hz = shared;
    return shared <= band->high_hz && band->high_hz - shared <= fabs(band->high_hz) / 2;
}

static bool skip_one_of(const char **at, const char *const *words) {
    for (; *words; words++) {
        if (strncasecmp(*at, *words, strlen(*words)) != 0) continue;
        *at += strlen(*words);
        return true;
    }
    return false;
}

// Up to three parts, each a sixtieth of the one before. Only the last may have a fraction.
static bool parse_angle(const char *text, double *angle, bool *is_in_degrees, bool *is_in_hours) {
    static const char *const minus[] = {"-", "−", NULL}, *const degrees[] = {"deg", "d", "°", NULL};
    static const char *const hours[] = {"h", NULL}, *const minutes[] = {"m", "'", "′", NULL};
    static const char *const seconds[] = {"s", "\"", "''", "″", NULL};
    double sign = skip_one_of(&text, minus) ? -1 : 1;
    if (sign > 0 && *text == '+') text++;
    *angle = 0;
    *is_in_degrees = *is_in_hours = false;
    for (int part = 0; part < 3; part++) {
        char number[40];
        double value;
        size_t length = strspn(text, DIGITS ".");
        snprintf(number, sizeof number, "%.*s", (int)length, text);
        if (length >= sizeof number || !text_to_number(number, &value) || (part > 0 && value > 60))
            return false;
        *angle += sign * value / (part == 0 ? 1 : part == 1 ? 60 : 3600);
        text += length;
        if (part == 0) *is_in_degrees = skip_one_of(&text, degrees);
        if (part == 0) *is_in_hours = !*is_in_degrees && skip_one_of(&text, hours);
        if (part > 0) skip_one_of(&text, part == 1 ? minutes : seconds);
        if (!*text) return true;
        if (strchr(number, '.')) return false;
        text += *text == ':' || *text == ' ';
    }
    return false;
}

bool right_ascension_parse(const char *text, double *hours) {
    bool is_in_degrees = false, is_in_hours;
    if (!text_to_number(text, hours) && !parse_angle(text, hours, &is_in_degrees, &is_in_hours)) return false;
    if (is_in_degrees) *hours /= 15;
    return *hours >= 0 && *hours <= 24;
}

static bool parse_degrees(const char *text, double most, double *degrees) {
    bool is_in_degrees, is_in_hours = false;
    return (text_to_number(text, degrees) || parse_angle(text, degrees, &is_in_degrees, &is_in_hours)) &&
           !is_in_hours && fabs(*degrees) <= most;
}

bool declination_parse(const char *text, double *degrees) {
    return parse_degrees(text, 90, degrees);
}

// `sides` is "NS" or "EW", of which the second makes it negative.
static bool parse_coordinate(char *text, const char *sides, double most, double *degrees) {
    size_t length = strlen(text);
    const char *side = length > 1 ? strchr(sides, text[length - 1]) : NULL;
    if (side) text[length - 1 - (text[length - 2] == ' ')] = '\0';
    if (!parse_degrees(text, most, degrees) || (side && *degrees < 0)) return false;
    if (side == sides + 1) *degrees = -*degrees;
    return true;
}

bool site_parse(const char *text, Observatory *site) {
    // A kilometre's error is a twentieth of a hertz at 1420 MHz.
    static const struct {
        const char *name;
        Observatory site;
    } telescopes[] = {
        {"GBT", {38.433121, -79.839835, 807.43}}, {"Arecibo", {18.3435, -66.7527, 497}},
        {"Parkes", {-32.9984, 148.2635, 415}},    {"Effelsberg", {50.5248, 6.8836, 370}},
        {"MeerKAT", {-30.7111, 21.4439, 1050}},   {"ATA", {40.8173, -121.4707, 1000}},
    };
    for (size_t i = 0; i < COUNT_OF(telescopes); i++)
        if (strcasecmp(text, telescopes[i].name) == 0) {
            *site = telescopes[i].site;
            return true;
        }
    char latitude[40], longitude[40], metres[40], more;
    Observatory read;
    if (sscanf(text, "%39[^,], %39[^,], %39[^m,]%*[m]%c", latitude, longitude, metres, &more) != 3 ||
        strchr(strchr(strchr(text, ',') + 1, ',') + 1, ',') ||
        !parse_coordinate(latitude, "NS", 90, &read.latitude) ||
        !parse_coordinate(longitude, "EW", 360, &read.longitude) || !text_to_number(metres, &read.metres) ||
        fabs(read.metres) > 1e4)
        return false;
    read.longitude = remainder(read.longitude, 360);
    *site = read;
    return true;
}

// Copies a group of digits, after `separator` unless that is 0.
static bool take_digits(const char **at, char separator, size_t count, char *digits) {
    const char *first = *at + (separator != 0);
    if ((separator && **at != separator) || strspn(first, DIGITS) < count) return false;
    memcpy(digits, first, count);
    *at = first + count;
    return true;
}

static char one_of(const char *at, const char *separators) {
    return (char)(strspn(at, separators) ? *at : 0);
}

static bool take_date(const char **at, char *iso) {
    if (!take_digits(at, 0, 4, iso)) return false;
    char separator = one_of(*at, "-/_");
    return take_digits(at, separator, 2, iso + 5) && take_digits(at, separator, 2, iso + 8);
}

const char *moment_scan(const char *text, double *julian_date) {
    char iso[] = "0000-00-00T00:00:00.000000000";
    if (!take_date(&text, iso) || !one_of(text, "Tt _-") || !take_digits(&text, *text, 2, iso + 11))
        return NULL;
    char separator = one_of(text, ":_-");
    if (!take_digits(&text, separator, 2, iso + 14)) return NULL;
    if (take_digits(&text, separator, 2, iso + 17) && one_of(text, ".,") && isdigit((unsigned char)text[1])) {
        size_t digits = strspn(++text, DIGITS);
        memcpy(iso + 20, text, digits < 9 ? digits : 9);
        text += digits;
    }
    return !isdigit((unsigned char)*text) && utc_to_julian(iso, julian_date) ? text : NULL;
}

bool moment_parse(const char *text, double *julian_date, bool *has_zone) {
    static const char *const greenwich[] = {"Z", "UTC", "UT", "GMT", NULL};
    const char *rest = moment_scan(text, julian_date);
    char iso[] = "0000-00-00", hours[3] = "00", minutes[3] = "00";
    if (!rest &&
        !(rest = text, take_date(&rest, iso) && utc_to_julian(iso, julian_date) && !one_of(rest, "+-")))
        return false;
    rest += *rest == ' ';
    *has_zone = skip_one_of(&rest, greenwich);
    char sign = one_of(rest, "+-");
    if (sign && take_digits(&rest, sign, 2, hours)) {
        take_digits(&rest, one_of(rest, ":"), 2, minutes);
        double offset = strtod(hours, NULL) / 24 + strtod(minutes, NULL) / (24 * 60);
        *julian_date += sign == '-' ? offset : -offset;
        *has_zone = true;
    }
    return !*rest && strtod(hours, NULL) < 24 && strtod(minutes, NULL) < 60;
}

int leap_seconds_by(double julian_date) {
    // The starts of 2006 and 2009, of July 2012 and July 2015, and of 2017.
    static const double after_leaps[] = {2453736.5, 2454832.5, 2456109.5, 2457204.5, 2457754.5};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(after_leaps); i++) count += julian_date >= after_leaps[i];
    return count;
}
