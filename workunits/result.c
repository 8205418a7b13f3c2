// Results in memory, and writing them.
#include "workunits/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "workunits/signal.h"

static const Field left_out[] = {
    {"count", offsetof(Result, tracks_left_out), FIELD_WHOLE, 1, UINT32_MAX, false}, {0}};
const Section TRACKS_LEFT_OUT = {"tracks_left_out", left_out};

bool result_append(Result *result, const Signal *signal, Error *error) {
    if (signal->kind == TRACK && result->track_count >= MAX_TRACKS)
        return FAIL(error, ERROR_INPUT, "more than the limit of %d tracks", MAX_TRACKS);
    if (signal->kind != TRACK && result_classic_count(result) >= MAX_SIGNALS)
        return FAIL(error, ERROR_INPUT, "more than the limit of %d signals", MAX_SIGNALS);
    Signal copy = *signal; // it may be one of the result's own
    Signal *signals = reserve(result->signals, &result->capacity, result->count + 1, sizeof *signals, error);
    if (!signals) return false;
    result->signals = signals;
    signals[result->count++] = copy;
    result->track_count += copy.kind == TRACK;
    return true;
}

void result_free(Result *result) {
    free(result->signals);
    *result = (Result){0};
}

static bool signals_are_identical(const Signal *a, const Signal *b) {
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++)
        if (!row->always_zero && field_get(&row->field, a) != field_get(&row->field, b)) return false;
    return a->kind == b->kind && a->pot_length == b->pot_length && memcmp(a->pot, b->pot, a->pot_length) == 0;
}

bool results_are_identical(const Result *a, const Result *b) {
    if (a->count != b->count || a->overflow != b->overflow || a->tracks_left_out != b->tracks_left_out)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!signals_are_identical(&a->signals[i], &b->signals[i])) return false;
    for (SignalKind kind = 0; kind < SIGNAL_KINDS && !a->overflow; kind++)
        if (a->has_best[kind] != b->has_best[kind] ||
            (a->has_best[kind] && !signals_are_identical(&a->best[kind], &b->best[kind])))
            return false;
    return true;
}

static void print_profile(FILE *stream, const Signal *signal) {
    enum { WRAP_AFTER = 74 };
    char text[MAX_PROFILE_LENGTH * sizeof "\n    255,"];
    int length = 0, line_start = -WRAP_AFTER - 1;
    for (uint32_t i = 0; i < signal->pot_length; i++) {
        if (length - line_start > WRAP_AFTER) {
            line_start = length;
            length += snprintf(text + length, sizeof text - (size_t)length, "\n    ");
        }
        const char *after = i + 1 < signal->pot_length ? "," : "\n  ";
        length += snprintf(text + length, sizeof text - (size_t)length, "%u%s", signal->pot[i], after);
    }
    if (length) fprintf(stream, "  <pot length=%d encoding=\"x-csv\">%s</pot>\n", length, text);
}

static void print_signal(FILE *stream, const char *prefix, SignalKind kind, const Signal *signal) {
    fprintf(stream, "<%s%s>\n", prefix, signal_kind_name(kind));
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++) {
        if (!signal_field_applies(row, kind)) continue;
        double value = row->always_zero ? 0 : field_get(&row->field, signal);
        fprintf(stream, "  <%s>%.14g</%s>\n", row->field.name, value == 0 ? 0 : value, row->field.name);
    }
    print_profile(stream, signal);
    fprintf(stream, "</%s%s>\n", prefix, signal_kind_name(kind));
}

static void print_bests(FILE *stream, const Result *result) {
    static const Signal none = {.kind = GAUSSIAN};
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++)
        if (result->has_best[kind] || kind == GAUSSIAN)
            print_signal(stream, "best_", kind, result->has_best[kind] ? &result->best[kind] : &none);
    fputs("<setiathome_version>8.00</setiathome_version>\n", stream);
}

void result_print(FILE *stream, const Header *header, const Result *result) {
    fprintf(stream, "<result>\n%s", header->text);
    for (size_t i = 0; i < result->count; i++)
        print_signal(stream, "", result->signals[i].kind, &result->signals[i]);
    if (result->tracks_left_out)
        fprintf(stream, "<tracks_left_out>\n  <count>%u</count>\n</tracks_left_out>\n",
                result->tracks_left_out);
    if (!result->overflow) print_bests(stream, result);
    fputs("</result>\n", stream);
}

bool result_write(const char *path, const Header *header, const Result *result, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) return false;
    result_print(file.stream, header, result);
    return output_file_commit(&file, error);
}
