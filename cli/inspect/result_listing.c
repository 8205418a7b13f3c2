// A result's signals, a record for each.
#include <math.h>

#include "base/text.h"
#include "cli/inspect/listings.h"
#include "cli/signal_table.h"
#include "workunits/signal.h"

typedef struct {
    const char *path;
    const Header *header;
    bool overflow;
} Source;

static void record_fields(Records *records, const Signal *signal, bool of_tracks) {
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++) {
        if (row->always_zero || (row->kinds == 1U << TRACK) != of_tracks) continue;
        ShortText name;
        snprintf(name.text, sizeof name.text, "%s%s%s", row->field.name, *row->unit ? "_" : "", row->unit);
        record_number(records, name.text,
                      signal_field_applies(row, signal->kind) ? field_get(&row->field, signal) : NAN);
    }
}

static void record_signal(Records *records, const Source *source, const Signal *signal, bool best) {
    record_text(records, "file", source->path);
    record_text(records, "workunit", source->header->name);
    record_flag(records, "overflow", source->overflow);
    record_text(records, "kind", signal_kind_name(signal->kind));
    record_flag(records, "best", best);
    record_text(records, "time_utc", julian_to_utc(signal->time).text);
    record_fields(records, signal, false);
    double profile[MAX_PROFILE_LENGTH];
    for (uint32_t i = 0; i < signal->pot_length; i++) profile[i] = signal->pot[i];
    record_numbers(records, "pot", profile, signal->pot_length);
    record_flag(records, "in_margin", signal_is_in_margin(signal, &source->header->origin));
    record_fields(records, signal, true); // last, so that the other columns are where they were
    record_end(records);
}

static void print_table(const Listing *listing, const char *path, const Header *header,
                        const Result *result) {
    FILE *stream = listing->records.stream;
    if (!listing->many) {
        text_print(stream, header->name);
        fprintf(stream, ": %zu signal%s\n", result->count, plural(result->count));
    }
    if (listing->files == 0) signal_table_print_heading(stream, listing->many ? "file" : "");
    signal_table_print_rows(stream, result, listing->many ? path : "");
    if (result->tracks_left_out) fprintf(stream, "%u weaker tracks were left out\n", result->tracks_left_out);
    if (!result->overflow) return;
    fputs("overflow: the search stopped there in ", stream);
    text_print(stream, path);
    fputc('\n', stream);
}

void list_result(Listing *listing, const char *path, const Header *header, const Result *result) {
    Records *records = &listing->records;
    if (records->format == RECORDS_TEXT) {
        print_table(listing, path, header, result);
        return;
    }
    Source source = {path, header, result->overflow};
    if (records->format == RECORDS_CSV && listing->files == 0)
        record_signal(&(Records){records->stream, RECORDS_CSV_HEADING, 0, 0}, &source, &(Signal){0}, false);
    for (size_t i = 0; i < result->count; i++) record_signal(records, &source, &result->signals[i], false);
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++)
        if (result->has_best[kind]) record_signal(records, &source, &result->best[kind], true);
}
