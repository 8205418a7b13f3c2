#include "cli/bench/sheet.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { CELL_BYTES = 160, MOST_COLUMNS = 12 };

bool sheet_add(json_t *sheet, const char *table, Error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    json_t *row = json_vpack_ex(NULL, 0, format, values);
    va_end(values);
    if (!json_object_get(sheet, table)) json_object_set_new(sheet, table, json_array());
    return json_array_append_new(json_object_get(sheet, table), row) == 0 ||
           FAIL(error, ERROR_SYSTEM, "a row of %s could not be recorded", table);
}

static int format_cell(const json_t *value, char *cell) {
    if (json_is_string(value)) return snprintf(cell, CELL_BYTES, "%s", json_string_value(value));
    double number = json_number_value(value), size = fabs(number);
    int decimals = json_is_integer(value) || size >= 100 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3;
    return snprintf(cell, CELL_BYTES, "%.*f", decimals, number);
}

static void print_name(const char *name, FILE *stream) {
    for (; *name; name++) fputc(*name == '_' ? ' ' : *name, stream);
}

static void measure_columns(json_t *table, int *widths) {
    char cell[CELL_BYTES];
    for (size_t i = 0; i < json_array_size(table); i++) {
        const char *key;
        json_t *value;
        int *width = widths;
        json_object_foreach(json_array_get(table, i), key, value) {
            *width = (int)fmax(*width, fmax((double)strlen(key), format_cell(value, cell)));
            width++;
        }
    }
}

// Text stands to the left of its column, and numbers to the right.
static void print_row(json_t *row, const int *widths, bool heading, FILE *stream) {
    const char *key;
    json_t *value;
    int owed = 0;
    json_object_foreach(row, key, value) {
        char cell[CELL_BYTES];
        int spare = *widths++ - (heading ? (int)strlen(key) : format_cell(value, cell));
        fprintf(stream, "%*s", 2 + owed + (json_is_string(value) ? 0 : spare), "");
        if (heading)
            print_name(key, stream);
        else
            fputs(cell, stream);
        owed = json_is_string(value) ? spare : 0;
    }
    fputc('\n', stream);
}

void sheet_print_text(json_t *sheet, FILE *stream) {
    const char *name;
    json_t *table;
    json_object_foreach(sheet, name, table) {
        int widths[MOST_COLUMNS] = {0};
        measure_columns(table, widths);
        print_name(name, stream);
        fputc('\n', stream);
        print_row(json_array_get(table, 0), widths, true, stream);
        for (size_t i = 0; i < json_array_size(table); i++)
            print_row(json_array_get(table, i), widths, false, stream);
        fputc('\n', stream);
    }
}
