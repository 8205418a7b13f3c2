// JSON that is safe inside a <script> element, printed as it is made so that a large page needs no memory.
#pragma once

#include <stddef.h>
#include <stdio.h>

typedef struct {
    double from, to;
} Range;

typedef struct {
    const char *name;
    double value;
    int digits;
} JsonField;

enum { ROUGH_DIGITS = 4, FINE_DIGITS = 8, FULL_DIGITS = 14 };

void json_print_text(FILE *stream, const char *text);

// What is not finite becomes null.
void json_print_number(FILE *stream, double value, int digits);

// These print an object's members, with no comma before the first or after the last.
void json_print_fields(FILE *stream, const JsonField *fields, size_t count);
void json_print_range(FILE *stream, const char *name, Range range);
void json_print_series(FILE *stream, const char *name, const double *values, size_t count);
