#include "recordings/keywords.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "recordings/spelling.h"

static void copy_trimmed(const char *text, size_t length, char *copy, size_t room) {
    for (; length > 0 && isspace((unsigned char)*text); length--) text++;
    while (length > 0 && isspace((unsigned char)text[length - 1])) length--;
    snprintf(copy, room, "%.*s", (int)length, text);
}

bool keywords_add(Keywords *header, const char *key, size_t key_length, const char *value,
                  size_t value_length, Error *error) {
    Keyword *items = reserve(header->items, &header->capacity, header->count + 1, sizeof *items, error);
    if (!items) return false;
    header->items = items;
    Keyword *added = &items[header->count++];
    copy_trimmed(key, key_length, added->key, sizeof added->key);
    copy_trimmed(value, value_length, added->value, sizeof added->value);
    return true;
}

const char *keyword_text(const Keywords *header, const char *key) {
    for (size_t i = 0; i < header->count; i++)
        if (strcasecmp(header->items[i].key, key) == 0)
            return strcasecmp(header->items[i].value, "unset") == 0 ? "" : header->items[i].value;
    return "";
}

bool keyword_is(const Keywords *header, const char *key, const char *value) {
    return strcasecmp(keyword_text(header, key), value) == 0;
}

bool keyword_number(const Keywords *header, const char *key, double *number, Error *error) {
    const char *text = keyword_text(header, key);
    double value;
    if (!*text) return true;
    if (!text_to_number(text, &value))
        return FAIL(error, ERROR_INPUT, "%s is \"%s\", and must be a number", key, text);
    *number = value;
    return true;
}

bool keyword_count(const Keywords *header, const char *key, uint64_t least, uint64_t most, uint64_t *count,
                   Error *error) {
    double number = (double)*count;
    if (!keyword_number(header, key, &number, error)) return false;
    if (number >= (double)least && number <= (double)most && number == floor(number)) {
        *count = (uint64_t)number;
        return true;
    }
    if (!*keyword_text(header, key)) return FAIL(error, ERROR_INPUT, "its header has no %s", key);
    return FAIL(error, ERROR_INPUT, "%s is %s, and must be a whole number from %" PRIu64 " to %" PRIu64, key,
                keyword_text(header, key), least, most);
}

bool keywords_agree(const Keywords *first, const Keywords *later, const char *key, Error *error) {
    const char *before = keyword_text(first, key), *after = keyword_text(later, key);
    double one, other;
    return strcmp(before, after) == 0 ||
           (text_to_number(before, &one) && text_to_number(after, &other) && one == other) ||
           FAIL(error, ERROR_INPUT, "%s changes from \"%s\" to \"%s\" within one recording", key, before,
                after);
}

void keywords_observe(const Keywords *header, ObservationKeys keys, Recording *recording) {
    ObservingLog *observation = &recording->observation;
    snprintf(observation->target, sizeof observation->target, "%.63s", keyword_text(header, keys.target));
    recording->from.target = keys.target;
    if (site_parse(keyword_text(header, keys.telescope), &observation->site))
        recording->from.site = keys.telescope;
    const char *ra = keyword_text(header, keys.ra), *dec = keyword_text(header, keys.dec);
    double hours, degrees;
    if (strchr(ra, ':') && right_ascension_parse(ra, &hours) && declination_parse(dec, &degrees)) {
        if (hours == 0 && degrees == 0)
            return; // what a back end writes when the telescope has told it nothing
        observation->ra_hours = hours;
        observation->dec_degrees = degrees;
        recording->from.pointing = "its header";
    } else if (*ra || *dec) {
        recording_remark(recording,
                         "%s and %s, \"%s\" and \"%s\", are not H:M:S and D:M:S, and are passed over",
                         keys.ra, keys.dec, ra, dec);
    }
}
