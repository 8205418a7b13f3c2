// Records of named values, printed as they come. Every record of a listing has the same names.
#pragma once

#include "report/json.h"

typedef enum {
    RECORDS_TEXT,        // a line for each value
    RECORDS_JSON,        // an array of objects
    RECORDS_CSV,         // a line for each record
    RECORDS_CSV_HEADING, // the same line with the names in place of the values
} RecordFormat;

typedef struct {
    FILE *stream;
    RecordFormat format;
    size_t records, values; // so far; values counts those of the open record
} Records;

void record_text(Records *records, const char *name, const char *text);
void record_number(Records *records, const char *name, double value);              // NaN: there is none
void record_rounded(Records *records, const char *name, double value, int digits); // significant ones
void record_flag(Records *records, const char *name, bool value);
void record_numbers(Records *records, const char *name, const double *values, size_t count);
void record_end(Records *records);
void records_end(Records *records);
