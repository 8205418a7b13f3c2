// Other people's text kept harmless, and numbers and times as text.
// Nothing in the project calls setlocale, so the decimal mark is a point whatever the user's locale.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Leaves valid UTF-8 on one line: control codes, direction overrides and stray bytes each become '?'.
void text_sanitize(char *text);

// These sanitize as they print. For a terminal:
void text_print(FILE *stream, const char *text);
// For XML and HTML, between tags or in a quoted attribute:
void text_print_markup(FILE *stream, const char *text);
// One CSV cell, quoted where need be. An apostrophe goes before what a spreadsheet would take for a formula.
void text_print_csv(FILE *stream, const char *text);
// A JSON string, with its quotes. No '<' is left to close a <script> around it.
void text_print_json(FILE *stream, const char *text);

// The whole text must be one finite decimal number: no spaces, hexadecimal, "nan" or "inf".
bool text_to_number(const char *text, double *value);

// The whole text must be decimal digits, and fit.
bool text_to_unsigned(const char *text, uint64_t *value);

// Returned by value, so that `number_to_text(x).text` can be an argument.
typedef struct {
    char text[40];
} ShortText;

// The fewest digits, from 15 up, that read back as the same double.
ShortText number_to_text(double value);

// What a noun takes after this count: "s", or nothing.
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// "0.85 s", "42 s", "5 min 07 s" or "31 h 05 min".
ShortText duration_to_text(double seconds);

#define SECONDS_PER_DAY 86400.0

// "2008-06-10T14:03:27.125Z", or "" outside the years 1 to 9999.
ShortText julian_to_utc(double julian_date);

// Reads "2008-06-10", then perhaps 'T' or a space and "14:03", ":27", ".125", and "Z" or an offset such as
// "+02:00". With neither, the time is UTC.
bool utc_to_julian(const char *text, double *julian_date);

double unix_to_julian(double seconds_since_1970);
