#include "recordings/file_name.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

// A number that is not the tail of a longer one, such as "1,420", and its prefix.
#define QUANTITY "(^|[^0-9.,]|[^0-9][.,])([0-9]+\\.?[0-9]*) ?([kMG]?)"
// The day and the time of day: 20171127T104156 or 20171127_104156.
#define MOMENT "([0-9]{8})[T_-]([0-9]{6})"

static const char KIWI_NAME[] = MOMENT "Z_([0-9]+)_(.*_)?iq[. ]";
static const char GQRX_NAME[] = "gqrx_" MOMENT "_([0-9]+)_([0-9]+)_fc";

typedef struct {
    ShortText group[5];
    const char *rest; // of the text, after the match
} Match;

static bool find(const char *text, const char *pattern, Match *match) {
    regex_t compiled;
    regmatch_t places[COUNT_OF(match->group)];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE) != 0) return false;
    bool found = regexec(&compiled, text, COUNT_OF(places), places, 0) == 0;
    regfree(&compiled);
    if (!found) return false;
    *match = (Match){.rest = text + places[0].rm_eo};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i].rm_so >= 0)
            snprintf(match->group[i].text, sizeof match->group[i].text, "%.*s",
                     places[i].rm_eo - places[i].rm_so, text + places[i].rm_so);
    return true;
}

// Two of them, such as a frequency and a bandwidth, are as good as none.
static double only_quantity(const char *name, const char *pattern) {
    Match match, another;
    if (!find(name, pattern, &match) || find(match.rest, pattern, &another)) return NAN;
    double value = strtod(match.group[2].text, NULL);
    switch (tolower((unsigned char)match.group[3].text[0])) {
    case 'k': return value * 1e3;
    case 'm': return value * 1e6;
    case 'g': return value * 1e9;
    default: return value;
    }
}

static double moment_of(const Match *match) {
    const char *day = match->group[1].text, *time = match->group[2].text;
    char utc[32];
    double julian_date;
    snprintf(utc, sizeof utc, "%.4s-%.2s-%.2sT%.2s:%.2s:%.2s", day, day + 4, day + 6, time, time + 2,
             time + 4);
    return utc_to_julian(utc, &julian_date) ? julian_date : NAN;
}

NameClues file_name_clues(const char *name) {
    Match match;
    if (find(name, GQRX_NAME, &match))
        return (NameClues){strtod(match.group[3].text, NULL), strtod(match.group[4].text, NULL),
                           moment_of(&match)};
    if (find(name, KIWI_NAME, &match))
        return (NameClues){strtod(match.group[3].text, NULL), NAN, moment_of(&match)};
    return (NameClues){
        .frequency_hz = only_quantity(name, QUANTITY "Hz"),
        .sample_rate = only_quantity(name, QUANTITY "sps"),
        // Without the Z it is local time, in a zone that nobody wrote down.
        .start_julian_date = find(name, MOMENT "Z", &match) ? moment_of(&match) : NAN,
    };
}

const char *file_name_datatype(const char *name) {
    Match match;
    const char *dot = strrchr(name, '.');
    if (find(name, GQRX_NAME, &match) || (dot && strcasecmp(dot, ".cfile") == 0)) return "cf32";
    return dot ? dot + 1 : NULL;
}
