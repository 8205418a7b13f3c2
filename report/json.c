#include "report/json.h"

#include <math.h>
#include <string.h>

// With no '<' left, nothing can close the element or open a comment in it.
void json_print_text(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || strchr("\"\\<>&", *at))
            fprintf(stream, "\\u%04x", *at);
        else
            fputc(*at, stream);
    }
    fputc('"', stream);
}

void json_print_number(FILE *stream, double value, int digits) {
    if (isfinite(value))
        fprintf(stream, "%.*g", digits, value);
    else
        fputs("null", stream);
}

void json_print_fields(FILE *stream, const JsonField *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%s\"%s\":", i ? "," : "", fields[i].name);
        json_print_number(stream, fields[i].value, fields[i].digits);
    }
}

static void print_array(FILE *stream, const char *name, const double *values, size_t count, int digits) {
    fprintf(stream, "\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        if (i) fputc(',', stream);
        json_print_number(stream, values[i], digits);
    }
    fputc(']', stream);
}

void json_print_range(FILE *stream, const char *name, Range range) {
    print_array(stream, name, (double[]){range.from, range.to}, 2, FULL_DIGITS);
}

void json_print_series(FILE *stream, const char *name, const double *values, size_t count) {
    print_array(stream, name, values, count, ROUGH_DIGITS);
}
