#include "candidates/zones.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/text.h"

enum { MOST_BYTES = 16 << 20 };

static const char BLANKS[] = " \t", SEPARATORS[] = " \t,;:\"";

// Moves past a unit, if a whole word is one. 0 if there is none.
static double take_unit(const char **at) {
    static const struct {
        const char *name;
        double hz;
    } units[] = {{"Hz", 1}, {"k", 1e3}, {"kHz", 1e3}, {"M", 1e6}, {"MHz", 1e6}, {"G", 1e9}, {"GHz", 1e9}};
    const char *word = *at + strspn(*at, BLANKS);
    size_t length = strcspn(word, " \t,;:\"-");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (length != strlen(units[i].name) || strncasecmp(word, units[i].name, length) != 0) continue;
        *at = word + length;
        return units[i].hz;
    }
    return 0;
}

static bool take_frequency(const char **at, double *number, double *unit) {
    char *end = NULL;
    *number = strtod(*at, &end);
    if (end == *at || !isfinite(*number)) return false;
    *at = end;
    *unit = take_unit(at);
    return !**at || **at == '-' || strchr(SEPARATORS, **at);
}

static bool parse_zone(const char *at, Zone *zone, Error *error) {
    double low, high, low_unit, high_unit;
    bool parsed = take_frequency(&at, &low, &low_unit);
    const char *second = at + strspn(at, SEPARATORS);
    // A dash stands between the two, unless it is the second's sign.
    if (*second == '-' && (second == at || strspn(second + 1, BLANKS))) second++;
    if (!parsed || !take_frequency(&second, &high, &high_unit))
        return FAIL(error, ERROR_INPUT,
                    "expected two frequencies and perhaps a label, as in 1575M 1576M GPS");
    if (high_unit == 0) high_unit = low_unit != 0 ? low_unit : 1;
    *zone = (Zone){.band = {low * (low_unit != 0 ? low_unit : high_unit), high * high_unit}};
    if (zone->band.low_hz > zone->band.high_hz)
        return FAIL(error, ERROR_INPUT, "the zone ends at %.12g Hz, below its start at %.12g Hz",
                    zone->band.high_hz, zone->band.low_hz);

    const char *label = second + strspn(second, SEPARATORS);
    size_t length = strlen(label);
    while (length && strchr(SEPARATORS, label[length - 1])) length--;
    if (length && strspn(label, "0123456789.,; \t") >= length)
        return FAIL(error, ERROR_INPUT, "there are more than two numbers; write no comma within a number");
    snprintf(zone->label, sizeof zone->label, "%.*s", (int)length, label);
    text_sanitize(zone->label);
    return true;
}

static bool add_line(Zones *zones, char *line, Error *error) {
    line[strcspn(line, "#")] = '\0';
    line += strspn(line, SEPARATORS);
    bool is_heading = zones->count == 0 && !strpbrk(line, "0123456789"); // as a spreadsheet saves
    if (!*line || is_heading) return true;
    Zone *items = reserve(zones->items, &zones->capacity, zones->count + 1, sizeof *items, error);
    if (!items) return false;
    zones->items = items;
    return parse_zone(line, &items[zones->count], error) && ++zones->count;
}

static int by_lower_edge(const void *first, const void *second) {
    const Band *a = &((const Zone *)first)->band, *b = &((const Zone *)second)->band;
    if (a->low_hz != b->low_hz) return a->low_hz < b->low_hz ? -1 : 1;
    return (a->high_hz < b->high_hz) - (a->high_hz > b->high_hz);
}

// With none left inside another, the upper edges rise too, and a search by halves will do.
static void drop_nested(Zones *zones) {
    qsort(zones->items, zones->count, sizeof(Zone), by_lower_edge);
    size_t kept = 1;
    for (size_t i = 1; i < zones->count; i++)
        if (zones->items[i].band.high_hz > zones->items[kept - 1].band.high_hz)
            zones->items[kept++] = zones->items[i];
    zones->count = kept;
}

bool zones_read(const char *path, Zones *zones, Error *error) {
    *zones = (Zones){0};
    Bytes text;
    if (!input_file_read_text(path, MOST_BYTES, &text, error)) return false;
    bool done = strlen(text.data) == text.size || FAIL(error, ERROR_INPUT, "this is not a text file");
    char *at = text.data;
    for (size_t number = 1; done && *at; number++) {
        char *line = at, *end = at + strcspn(at, "\r\n");
        at = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        done = add_line(zones, line, error) || FAIL_IN(error, "line %zu", number);
    }
    free(text.data);
    if (done && zones->count) drop_nested(zones);
    return done || FAIL_IN(error, "%s", input_file_name(path));
}

void zones_free(Zones *zones) {
    free(zones->items);
    *zones = (Zones){0};
}

const Zone *zones_find(const Zones *zones, double hz) {
    size_t low = 0, high = zones->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (zones->items[middle].band.high_hz < hz)
            low = middle + 1;
        else
            high = middle;
    }
    return low < zones->count && zones->items[low].band.low_hz <= hz ? &zones->items[low] : NULL;
}
