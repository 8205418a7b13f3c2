// JSON that is printed as it is made, so that a long listing needs no memory. It is safe inside a <script>.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/text.h"

// It puts in the commas. Begin with (Json){.stream = stream}.
typedef struct {
    FILE *stream;
    bool needs_comma;
} Json;

typedef struct {
    double from, to;
} Range;

// EXACT_DIGITS are as many as read back as the same double.
enum { EXACT_DIGITS = 0, ROUGH_DIGITS = 4, FINE_DIGITS = 8, FULL_DIGITS = 14 };

// With so many significant digits, FULL_DIGITS at most, and no zeros at the end.
ShortText number_in_digits(double value, int digits);

// In all of these, `name` is the member's, or NULL for an item of an array and for the outermost value.

// Begins a value that the caller prints.
void json_begin(Json *json, const char *name);

// The bracket is '{' or '[' to open, and '}' or ']' to close.
void json_open(Json *json, const char *name, char bracket);
void json_close(Json *json, char bracket);

// Puts the next value on a new line.
void json_new_line(Json *json);

void json_text(Json *json, const char *name, const char *text);
void json_flag(Json *json, const char *name, bool value);

// What is not finite becomes null.
void json_number(Json *json, const char *name, double value, int digits);
void json_numbers(Json *json, const char *name, const double *values, size_t count, int digits);
void json_range(Json *json, const char *name, Range range);
