#include "cli/records.h"

#include <math.h>

#include "base/text.h"

// The writer for a record's next value, which opens the record if need be.
static Json *next_in_json(Records *records, Json *json) {
    *json = (Json){records->stream, .needs_comma = records->records > 0 || records->values > 0};
    if (records->values++ > 0) return json;
    if (records->records == 0) json_open(json, NULL, '[');
    json_new_line(json);
    json_open(json, NULL, '{');
    return json;
}

// False if no value is to follow.
static bool begin_value(Records *records, const char *name) {
    bool first = records->values++ == 0;
    if (records->format == RECORDS_TEXT) {
        fprintf(records->stream, "%s%-28s", first && records->records ? "\n" : "", name);
    } else {
        if (!first) fputc(',', records->stream);
        if (records->format == RECORDS_CSV_HEADING) fputs(name, records->stream);
    }
    return records->format != RECORDS_CSV_HEADING;
}

static void end_value(Records *records) {
    if (records->format == RECORDS_TEXT) fputc('\n', records->stream);
}

static void record_word(Records *records, const char *name, const char *word) {
    if (begin_value(records, name)) fputs(word, records->stream);
    end_value(records);
}

void record_text(Records *records, const char *name, const char *text) {
    if (records->format == RECORDS_JSON) {
        json_text(next_in_json(records, &(Json){0}), name, text);
    } else if (begin_value(records, name)) {
        (records->format == RECORDS_CSV ? text_print_csv : text_print)(records->stream, text);
        end_value(records);
    }
}

void record_number(Records *records, const char *name, double value) {
    record_rounded(records, name, value, EXACT_DIGITS);
}

void record_rounded(Records *records, const char *name, double value, int digits) {
    if (records->format == RECORDS_JSON)
        json_number(next_in_json(records, &(Json){0}), name, value, digits);
    else
        record_word(records, name, isfinite(value) ? number_in_digits(value, digits).text : "");
}

void record_flag(Records *records, const char *name, bool value) {
    if (records->format == RECORDS_JSON)
        json_flag(next_in_json(records, &(Json){0}), name, value);
    else
        record_word(records, name, value ? "true" : "false");
}

void record_numbers(Records *records, const char *name, const double *values, size_t count) {
    if (records->format == RECORDS_JSON) {
        json_numbers(next_in_json(records, &(Json){0}), name, values, count, EXACT_DIGITS);
    } else if (begin_value(records, name)) {
        for (size_t i = 0; i < count; i++)
            fprintf(records->stream, "%s%s", i ? " " : "", number_to_text(values[i]).text);
        end_value(records);
    }
}

void record_end(Records *records) {
    if (records->format != RECORDS_TEXT) fputc(records->format == RECORDS_JSON ? '}' : '\n', records->stream);
    records->records++;
    records->values = 0;
}

void records_end(Records *records) {
    if (records->format == RECORDS_JSON) fputs(records->records ? "\n]\n" : "[]\n", records->stream);
}
