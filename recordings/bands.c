#include "recordings/bands.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

bool bands_add(Bands *bands, Band band, Error *error) {
    Band *items = reserve(bands->items, &bands->capacity, bands->count + 1, sizeof band, error);
    if (!items) return false;
    bands->items = items;
    items[bands->count++] = band;
    return true;
}

static bool parse_part(const char *text, size_t length, double *hz) {
    if (length >= 2 && strncasecmp(text + length - 2, "Hz", 2) == 0) length -= 2;
    const char *exponent = "";
    switch (length ? text[length - 1] : 0) {
    case 'k':
    case 'K': exponent = "e3"; break;
    case 'M': exponent = "e6"; break;
    case 'G': exponent = "e9"; break;
    default: break;
    }
    if (*exponent) length--;
    if (length && text[length - 1] == ' ') length--;
    char number[64];
    return snprintf(number, sizeof number, "%.*s%s", (int)length, text, exponent) < (int)sizeof number &&
           text_to_number(number, hz);
}

bool frequency_parse(const char *text, double *hz) {
    return parse_part(text, strlen(text), hz);
}

bool band_parse(const char *text, Band *band) {
    const char *colon = strchr(text, ':');
    return parse_part(text, strcspn(text, ":"), &band->low_hz) &&
           frequency_parse(colon ? colon + 1 : text, &band->high_hz) && band->low_hz <= band->high_hz;
}
