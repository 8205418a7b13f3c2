#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char DIGITS[] = "0123456789";
static const double JULIAN_1970 = 2440587.5;

static bool is_harmless(uint32_t code) {
    bool control = code < ' ' || (code >= 0x7F && code < 0xA0);
    bool layout = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    bool no_character = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
    return !control && !layout && !no_character && code <= 0x10FFFF;
}

// The bytes in the first character, or 0 if it is not UTF-8 or not fit to show.
static size_t harmless_length(const char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) return is_harmless(bytes[0]);
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) return 0;
    size_t length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    return code >= smallest[length] && is_harmless(code) ? length : 0;
}

void text_sanitize(char *text) {
    while (*text) {
        size_t length = harmless_length(text);
        if (!length) *text++ = '?';
        text += length;
    }
}

// Writes escapes[i] for each special[i], and what lies between in one piece.
static void print_escaped(FILE *stream, const char *text, const char *special, const char *const *escapes) {
    while (*text) {
        const char *plain = text, *end = text + strcspn(text, special);
        for (size_t length; text < end && (length = harmless_length(text));) text += length;
        fwrite(plain, 1, (size_t)(text - plain), stream);
        if (!*text) break;
        fputs(text == end && escapes ? escapes[strchr(special, *text) - special] : "?", stream);
        text++;
    }
}

void text_print(FILE *stream, const char *text) {
    print_escaped(stream, text, "", NULL);
}

void text_print_markup(FILE *stream, const char *text) {
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    print_escaped(stream, text, "&<>\"'", entities);
}

void text_print_csv(FILE *stream, const char *text) {
    static const char *const doubled_quote[] = {"\"\""};
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@", first);
    bool quoted = strpbrk(text, ",;\"") != NULL;
    if (quoted) fputc('"', stream);
    if (formula) fputc('\'', stream);
    print_escaped(stream, text, "\"", doubled_quote);
    if (quoted) fputc('"', stream);
}

void text_print_json(FILE *stream, const char *text) {
    static const char *const escapes[] = {"\\\"", "\\\\", "\\u003c"};
    fputc('"', stream);
    print_escaped(stream, text, "\"\\<", escapes);
    fputc('"', stream);
}

bool text_to_number(const char *text, double *value) {
    if (text[strspn(text, "0123456789+-.eE")]) return false;
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number)) return false;
    *value = number;
    return true;
}

bool text_to_unsigned(const char *text, uint64_t *value) {
    if (!*text || text[strspn(text, DIGITS)]) return false;
    errno = 0;
    unsigned long long number = strtoull(text, NULL, 10);
    if (errno) return false;
    *value = number;
    return true;
}

ShortText number_to_text(double value) {
    ShortText number;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value) break;
    }
    return number;
}

double unix_to_julian(double seconds_since_1970) {
    return JULIAN_1970 + seconds_since_1970 / SECONDS_PER_DAY;
}

ShortText duration_to_text(double seconds) {
    ShortText out;
    double whole = round(seconds), minutes = round(seconds / 60);
    if (whole < 60)
        snprintf(out.text, sizeof out.text, "%.2g s", seconds);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%.0f min %02.0f s", floor(whole / 60), fmod(whole, 60));
    else
        snprintf(out.text, sizeof out.text, "%.6g h %02.0f min", floor(minutes / 60), fmod(minutes, 60));
    return out;
}

ShortText julian_to_utc(double julian_date) {
    static const double year_1 = 1721425.5, year_10000 = 5373484.5;
    ShortText utc = {""};
    if (!(julian_date >= year_1 && julian_date < year_10000 - 1e-8)) return utc;
    double milliseconds = round((julian_date - JULIAN_1970) * SECONDS_PER_DAY * 1000);
    time_t seconds = (time_t)floor(milliseconds / 1000);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    size_t length = (size_t)snprintf(utc.text, sizeof utc.text, "%04d", parts.tm_year + 1900);
    parts.tm_year = 0; // Windows' strftime refuses an earlier year than 1900
    length += strftime(utc.text + length, sizeof utc.text - length, "-%m-%dT%H:%M:%S", &parts);
    snprintf(utc.text + length, sizeof utc.text - length, ".%03.0fZ", milliseconds - 1000 * (double)seconds);
    return utc;
}

// Reads one of `separators`, if there are any, and two digits from 0 to `most`. Stays put on failure.
static bool take_pair(const char **at, const char *separators, int most, int *value) {
    const char *digits = *at;
    if (*separators && !strspn(digits++, separators)) return false;
    if (strspn(digits, DIGITS) < 2) return false;
    int number = 10 * (digits[0] - '0') + digits[1] - '0';
    if (number > most) return false;
    *value = number;
    *at = digits + 2;
    return true;
}

static bool take_date(const char **at, double *seconds) {
    int century, year, month, day;
    if (!take_pair(at, "", 99, &century) || !take_pair(at, "", 99, &year)) return false;
    if (!take_pair(at, "-", 12, &month) || !take_pair(at, "-", 31, &day)) return false;
    struct tm parts = {.tm_year = 100 * century + year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = (double)timegm(&parts);
    return parts.tm_mon == month - 1; // timegm moves February 30 into March
}

static bool take_time_of_day(const char **at, double *seconds) {
    int hour, minute, second = 0;
    if (!take_pair(at, "Tt ", 23, &hour) || !take_pair(at, ":", 59, &minute)) return false;
    if (take_pair(at, ":", 60, &second) && **at == '.') {
        double weight = 1;
        for (++*at; **at >= '0' && **at <= '9'; ++*at) {
            weight /= 10;
            *seconds += weight * (**at - '0');
        }
    }
    *seconds += 3600.0 * hour + 60.0 * minute + second;
    return true;
}

static void take_zone(const char **at, double *seconds) {
    int hours, minutes = 0;
    double sign = **at == '-' ? -1 : 1;
    if (**at == 'Z' || **at == 'z') {
        ++*at;
    } else if (take_pair(at, "+-", 23, &hours)) {
        take_pair(at, **at == ':' ? ":" : "", 59, &minutes);
        *seconds -= sign * (3600.0 * hours + 60.0 * minutes);
    }
}

bool utc_to_julian(const char *text, double *julian_date) {
    double seconds = 0;
    if (!take_date(&text, &seconds) || (*text && !take_time_of_day(&text, &seconds))) return false;
    take_zone(&text, &seconds);
    if (*text) return false;
    *julian_date = unix_to_julian(seconds);
    return true;
}
