#include "recordings/file_name.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "recordings/spelling.h"

#define DIGITS "0123456789"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_letter(char letter) {
    return isalpha((unsigned char)letter);
}

static bool begins_with(const char *text, const char *word) {
    return strncasecmp(text, word, strlen(word)) == 0;
}

// A number with a unit, such as "1420.4MHz", "0p048Msps" or "2e6sps".
typedef struct {
    double value;
    bool is_rate;
    bool may_be_a_tail; // of "433_92MHz" or "1,420MHz"; those with a point, or with many digits, cannot
    const char *end;
} Quantity;

static bool scan_quantity(const char *text, Quantity *quantity) {
    size_t whole = strspn(text, DIGITS), length = whole;
    if (strspn(text + length, ".pP") == 1 && is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    if (strspn(text + length, "eE") == 1 && is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    const char *prefix = text + length + (text[length] == ' '),
               *unit = prefix + (strspn(prefix, "kKmMgG") == 1);
    quantity->is_rate = begins_with(unit, "sps");
    if (!quantity->is_rate && !begins_with(unit, "Hz")) return false;
    quantity->end = unit + (quantity->is_rate ? 3 : 2);
    quantity->may_be_a_tail = length == whole && (whole <= 3 || strspn(prefix, "mMgG"));
    char spelt[48];
    snprintf(spelt, sizeof spelt, "%.*s", (int)(quantity->end - text), text);
    if (whole < sizeof spelt && tolower((unsigned char)spelt[whole]) == 'p') spelt[whole] = '.';
    return !islower((unsigned char)*quantity->end) && rate_parse(spelt, &quantity->value);
}

// Whether what stands before a number may be part of it. A date or a time of day is not.
static bool is_joined_to_more(const char *name, const char *number, Quantity quantity) {
    size_t place = (size_t)(number - name), digits = 0;
    if (place >= 1 && (number[-1] == '+' || (number[-1] == '.' && (place == 1 || strchr("_- ", number[-2])))))
        return true;
    while (digits + 1 < place && is_digit(name[place - 2 - digits])) digits++;
    if (digits == 0) return false;
    bool is_marked = strchr(".,'pPkKMG", number[-1]) != NULL; // as in "1,420", "v2.1.42" or "1G42"
    return is_marked || (digits < 6 && (quantity.may_be_a_tail || number[-1] == '-'));
}

// Whether the word before a number is one of these, as in "BW_200kHz".
static bool is_labelled(const char *name, const char *number, const char *const *words) {
    const char *end = number > name && !is_letter(number[-1]) ? number - 1 : number, *begin = end;
    while (begin > name && is_letter(begin[-1])) begin--;
    for (; *words; words++)
        if (strlen(*words) == (size_t)(end - begin) && begins_with(begin, *words)) return true;
    return false;
}

// Two of a kind, such as a frequency and a bandwidth, are as good as none. So is one that is in doubt.
static void find_quantities(const char *name, NameClues *clues) {
    static const char *const rates[] = {"rate", "samplerate", "samprate", "srate", "sr", "fs", NULL};
    static const char *const others[] = {"bw", "bandwidth", "width", "span", "offset", "shift", "if",
                                         "lo", "filter",    "lpf",   "step", "dev",    "tone",  NULL};
    int frequency_count = 0, rate_count = 0;
    for (const char *at = name; *at; at++) {
        Quantity quantity;
        if (!is_digit(*at) || (at > name && is_digit(at[-1])) || !scan_quantity(at, &quantity)) continue;
        double value = is_joined_to_more(name, at, quantity) ? NAN : quantity.value;
        if (quantity.is_rate || is_labelled(name, at, rates))
            clues->sample_rate = rate_count++ ? NAN : value;
        else if (!is_labelled(name, at, others) && !begins_with(quantity.end + (*quantity.end == '-'), "BW"))
            clues->frequency_hz = frequency_count++ ? NAN : value;
        at = quantity.end - 1;
    }
    clues->frequency_is_in_doubt = frequency_count > 0 && isnan(clues->frequency_hz);
    clues->rate_is_in_doubt = rate_count > 0 && isnan(clues->sample_rate);
}

// Reads "_1420000000" if another underscore follows.
static const char *scan_field(const char *text, double *value) {
    size_t digits = *text == '_' ? strspn(text + 1, DIGITS) : 0;
    if (digits == 0 || text[1 + digits] != '_') return NULL;
    *value = strtod(text + 1, NULL);
    return text + 1 + digits;
}

// gqrx_20240229_010203_433920000_1800000_fc.raw
static bool read_gqrx_name(const char *name, NameClues *clues) {
    const char *at = strcasestr(name, "gqrx_");
    *clues = (NameClues){0};
    return at && (at = moment_scan(at + strlen("gqrx_"), &clues->start_julian_date)) &&
           (at = scan_field(at, &clues->frequency_hz)) && (at = scan_field(at, &clues->sample_rate)) &&
           begins_with(at, "_fc");
}

// Without a zone it is local time, in one that nobody wrote down. But SDRangel's, which is written
// 2026-03-01T21_15_00_000, is UTC.
static void find_moment(const char *name, NameClues *clues) {
    for (const char *at = name; *at; at++) {
        double moment, frequency_hz;
        const char *rest = at > name && is_digit(at[-1]) ? NULL : moment_scan(at, &moment);
        if (!rest) continue;
        if (at[10] == 'T' && at[13] == '_' && *rest == '_' && strspn(rest + 1, DIGITS) == 3) {
            clues->start_julian_date =
                moment + strtod((char[]){rest[1], rest[2], rest[3], 0}, NULL) / 1e3 / SECONDS_PER_DAY;
            return;
        }
        bool has_z = begins_with(rest, "Z") && !is_letter(rest[1]);
        if (!has_z &&
            !(begins_with(rest + (*rest == '_'), "UTC") && !strspn(rest + (*rest == '_') + 3, "+-")))
            continue;
        clues->start_julian_date = moment;
        clues->time_is_local = strcasestr(name, "AirSpy_") || strcasestr(name, "HackRF_");
        // A KiwiSDR's: 20171127T104156Z_77500_STATION_iq.wav
        if (has_z && (rest = scan_field(rest + 1, &frequency_hz)) && isnan(clues->frequency_hz) &&
            (strcasestr(rest, "_iq.") || strcasestr(rest, "_iq ")) && !strcasestr(rest, "Hz_"))
            clues->frequency_hz = frequency_hz;
        return;
    }
}

NameClues file_name_clues(const char *name) {
    NameClues clues;
    if (read_gqrx_name(name, &clues)) return clues;
    clues = (NameClues){NAN, NAN, .start_julian_date = NAN};
    find_quantities(name, &clues);
    find_moment(name, &clues);
    return clues;
}

const char *file_name_datatype(const char *name) {
    NameClues clues;
    const char *dot = strrchr(name, '.');
    if (read_gqrx_name(name, &clues) || (dot && strcasecmp(dot, ".cfile") == 0)) return "cf32";
    return dot ? dot + 1 : NULL;
}

static const char FROM_NAME[] = "its name";

// A name gives a frequency to a few digits only, and an auxi chunk has 32 bits for it.
static void heed_frequency(Recording *recording, double named_hz) {
    Capture *first = recording->captures;
    double difference = named_hz - first->frequency_hz, slack = 1e3 + 1e-3 * named_hz;
    if (isnan(named_hz) || fabs(difference) <= slack) return;
    if (isnan(first->frequency_hz)) {
        first->frequency_hz = named_hz;
        recording->from.frequency = FROM_NAME;
    } else if (difference > 0 && fabs(remainder(difference, 0x1p32)) <= slack) {
        first->frequency_hz += 0x1p32 * round(difference / 0x1p32);
        recording->from.frequency = "its name, since its auxi chunk cannot count so high";
    } else {
        recording_remark(recording,
                         "its name says %.12g Hz and %s %.12g; names get changed, so the latter is taken",
                         named_hz, recording->from.frequency, first->frequency_hz);
    }
}

// Two clocks that are a whole number of quarter hours apart are one clock in two zones.
static void heed_time(Recording *recording, NameClues clues) {
    Capture *first = recording->captures;
    double seconds = (first->start_julian_date - clues.start_julian_date) * SECONDS_PER_DAY;
    if (isnan(clues.start_julian_date) || (clues.time_is_local && !isnan(seconds))) return;
    if (fabs(seconds) < 60) {
        recording->start_is_unsure = false;
        return;
    }
    bool name_wins =
        recording->start_is_unsure && fabs(seconds) < 15 * 3600 && fabs(remainder(seconds, 900)) < 60;
    if (!isnan(seconds))
        recording_remark(recording, "its name says %s, and %s %s; %s is taken",
                         julian_to_utc(clues.start_julian_date).text, recording->from.start,
                         julian_to_utc(first->start_julian_date).text,
                         name_wins ? "the latter is local time, so the name's" : "the latter");
    if (!isnan(seconds) && !name_wins) return;
    first->start_julian_date = clues.start_julian_date;
    recording->from.start = FROM_NAME;
    recording->start_is_unsure = clues.time_is_local;
}

static void note_doubt(bool is_in_doubt, double known, const char *what, Error *fault) {
    if (is_in_doubt && isnan(known))
        error_set(fault, ERROR_INPUT, "the %s in its name may be part of a longer number, or one of several",
                  what);
}

void recording_heed_name(Reading *reading) {
    Recording *recording = reading->recording;
    NameClues clues = file_name_clues(recording->name);
    Capture *first = recording->captures;
    if (isnan(first->sample_rate)) {
        first->sample_rate = clues.sample_rate;
        recording->from.rate = FROM_NAME;
    } else if (fabs(clues.sample_rate / first->sample_rate - 1) > 1e-3) {
        recording_remark(recording, "its name says %.12g samples a second and %s %.12g; the latter is taken",
                         clues.sample_rate, recording->from.rate, first->sample_rate);
    }
    // "noise_48kHz.wav" is named for its rate.
    if (clues.frequency_hz != first->sample_rate) heed_frequency(recording, clues.frequency_hz);
    heed_time(recording, clues);
    note_doubt(clues.frequency_is_in_doubt, first->frequency_hz, "frequency", &reading->unreadable.frequency);
    note_doubt(clues.rate_is_in_doubt, first->sample_rate, "sample rate", &reading->unreadable.rate);
}
