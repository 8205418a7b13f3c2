#include "cli/records.h"

#include <math.h>

#include "base/text.h"

// False if no value is to follow.
static bool begin_value(Records *records, const char *name) {
    bool first = records->values++ == 0;
    if (records->format == RECORDS_TEXT) {
        fprintf(records->stream, "%s%-28s", first && records->records ? "\n" : "", name);
    } else if (records->format == RECORDS_JSON) {
        if (first) fputs(records->records ? ",\n" : "[\n", records->stream);
        fprintf(records->stream, "%s\"%s\": ", first ? "  {" : ", ", name);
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
    if (!begin_value(records, name)) return;
    if (records->format == RECORDS_TEXT) text_print(records->stream, text);
    if (records->format == RECORDS_JSON) text_print_json(records->stream, text);
    if (records->format == RECORDS_CSV) text_print_csv(records->stream, text);
    end_value(records);
}

void record_number(Records *records, const char *name, double value) {
    const char *none = records->format == RECORDS_JSON ? "null" : "";
    record_word(records, name, isfinite(value) ? number_to_text(value).text : none);
}

void record_flag(Records *records, const char *name, bool value) {
    record_word(records, name, value ? "true" : "false");
}

void record_numbers(Records *records, const char *name, const double *values, size_t count) {
    if (!begin_value(records, name)) return;
    bool json = records->format == RECORDS_JSON;
    if (json) fputc('[', records->stream);
    for (size_t i = 0; i < count; i++) {
        if (i > 0) fputc(json ? ',' : ' ', records->stream);
        fputs(number_to_text(values[i]).text, records->stream);
    }
    if (json) fputc(']', records->stream);
    end_value(records);
}

void record_end(Records *records) {
    if (records->format != RECORDS_TEXT) fputc(records->format == RECORDS_JSON ? '}' : '\n', records->stream);
    records->records++;
    records->values = 0;
}

void records_end(Records *records) {
    if (records->format == RECORDS_JSON) fputs(records->records ? "\n]\n" : "[]\n", records->stream);
}
