// Reading results, which come from strangers.
#include <stdlib.h>

#include "workunits/document.h"
#include "workunits/result.h"
#include "workunits/signal.h"

typedef struct {
    Markup markup;
    Tree tree; // the element in hand
    Result *result;
    bool seen_best[SIGNAL_KINDS];
    bool any_best, versioned, closed;
} Reader;

static bool parse_profile(const char *text, Signal *signal) {
    while (*text) {
        char *end = NULL;
        unsigned long value = strtoul(text, &end, 10);
        if (*text < '0' || *text > '9' || value > UINT8_MAX || signal->pot_length == MAX_PROFILE_LENGTH)
            return false;
        signal->pot[signal->pot_length++] = (uint8_t)value;
        text = end + strspn(end, " ");
        if (*text && *text++ != ',') return false;
        text += strspn(text, " ");
    }
    return true;
}

// Its length= is not used, because it changes with the line ends.
static bool read_profile(const Tree *tree, Signal *signal, Error *error) {
    const Element *pot;
    if (!tree_only_child(tree, tree->elements, "pot", &pot, error)) return false;
    char text[MAX_PROFILE_LENGTH * sizeof "255 , "];
    if (!pot || (markup_plain_text(pot->content, text, sizeof text) && parse_profile(text, signal)))
        return true;
    return FAIL_AT(error, tree->markup, pot->tag.start,
                   "<pot> must hold numbers from 0 to 255 between commas, within the limit of %d",
                   MAX_PROFILE_LENGTH);
}

static bool read_signal(const Tree *tree, Signal *signal, bool *all_zero, Error *error) {
    *all_zero = true;
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++) {
        if (row->always_zero || !signal_field_applies(row, signal->kind)) continue;
        if (!field_read(&row->field, signal, tree, tree->elements, error)) return false;
        *all_zero &= field_get(&row->field, signal) == 0;
    }
    return (signal->kind != GAUSSIAN && signal->kind != PULSE) || read_profile(tree, signal, error);
}

static bool keep_signal(Reader *reader, SignalKind kind, bool best, Error *error) {
    const char *place = reader->tree.elements->tag.start;
    Signal signal = {.kind = kind};
    bool all_zero;
    if (!read_signal(&reader->tree, &signal, &all_zero, error)) return false;
    if (signal.fft_len < MIN_FFT_LENGTH && !(best && all_zero))
        return FAIL_AT(error, &reader->markup, place, "this signal's <fft_len> is %u, below the limit of %d",
                       signal.fft_len, MIN_FFT_LENGTH);
    if (kind != TRACK && (signal.fft_len & (signal.fft_len - 1)))
        return FAIL_AT(error, &reader->markup, place, "<fft_len> is %u, but must be a power of two",
                       signal.fft_len);
    if (best && kind == TRACK)
        return FAIL_AT(error, &reader->markup, place, "there is no such thing as a <best_track>");
    if (!best) return result_append(reader->result, &signal, error);
    if (reader->seen_best[kind])
        return FAIL_AT(error, &reader->markup, place, "a second <best_%s>", signal_kind_name(kind));
    reader->seen_best[kind] = reader->any_best = true;
    reader->result->best[kind] = signal;
    reader->result->has_best[kind] = !all_zero;
    return true;
}

// SIGNAL_KINDS if it is none.
static SignalKind kind_named(Span name) {
    SignalKind kind = 0;
    while (kind < SIGNAL_KINDS && !span_is(name, signal_kind_name(kind))) kind++;
    return kind;
}

static bool read_element(Reader *reader, const Tag *tag, Error *error) {
    if (tag->kind == TAG_CLOSING) {
        reader->closed = span_is(tag->name, "result");
        return reader->closed || FAIL_AT(error, &reader->markup, tag->start,
                                         "</%.*s> closes nothing; is a line lost?", SPAN_QUOTE(tag->name));
    }
    if (span_is(tag->name, "result") || span_is(tag->name, "workunit_header"))
        return FAIL_AT(error, &reader->markup, tag->start, "a second result begins; give each its own file");
    if (!tree_read(&reader->tree, &reader->markup, tag, error)) return false;
    if (span_is(tag->name, TRACKS_LEFT_OUT.element))
        return section_read(&TRACKS_LEFT_OUT, reader->result, &reader->tree, reader->tree.elements, error);
    if (span_is(tag->name, "setiathome_version")) {
        char text[32];
        reader->versioned = true;
        if (markup_plain_text(reader->tree.elements->content, text, sizeof text))
            reader->result->version = strtod(text, NULL);
    }

    size_t prefix = strlen("best_");
    bool best = tag->name.length > prefix && memcmp(tag->name.start, "best_", prefix) == 0;
    SignalKind kind =
        kind_named(best ? (Span){tag->name.start + prefix, tag->name.length - prefix} : tag->name);
    return kind == SIGNAL_KINDS || keep_signal(reader, kind, best, error);
}

// Counting is far quicker than reading, so a file past the limit is refused at once.
static bool check_signal_count(Markup markup, Error *error) {
    enum { FEWEST_BYTES_A_SIGNAL = 100 };
    if (markup.end - markup.at < (ptrdiff_t)MAX_SIGNALS * FEWEST_BYTES_A_SIGNAL) return true;
    size_t count = 0;
    for (Tag tag; markup_next_tag(&markup, &tag);)
        if (tag.kind == TAG_OPENING && kind_named(tag.name) < TRACK && ++count > MAX_SIGNALS)
            return FAIL_AT(error, &markup, tag.start, "the result is past the limit of %d signals",
                           MAX_SIGNALS);
    return true;
}

// The stock program stops writing at an overflow, so only the count tells its whole file from a cut one.
static bool check_ending(Reader *reader, uint32_t max_signals, Error *error) {
    Result *result = reader->result;
    bool full = result_classic_count(result) == max_signals;
    if (!reader->closed && (!full || reader->any_best || reader->versioned))
        return FAIL_AT(error, &reader->markup, reader->markup.end,
                       "the file is cut short after %zu signals: there is no </result>", result->count);
    result->overflow = !reader->any_best && (full || !reader->versioned);
    if (result->overflow && result_classic_count(result) == 0)
        return FAIL(error, ERROR_INPUT, "the result holds no signals, no bests and no version");
    Tag tag;
    return !markup_next_tag(&reader->markup, &tag) ||
           FAIL_AT(error, &reader->markup, tag.start,
                   "<%.*s> follows </result>; give each result its own file", SPAN_QUOTE(tag.name));
}

bool result_from_text(const Bytes *text, Header *header, Result *result, Error *error) {
    *result = (Result){0};
    Reader reader = {.result = result};
    if (!document_begin(text, DOCUMENT_RESULT, &reader.markup, header, error)) return false;
    bool done = check_signal_count(reader.markup, error);
    for (Tag tag; done && !reader.closed && markup_next_tag(&reader.markup, &tag);)
        done = read_element(&reader, &tag, error);
    done = done && check_ending(&reader, header->settings.max_signals, error);
    tree_free(&reader.tree);
    if (done) return true;
    header_free(header);
    result_free(result);
    return false;
}

bool result_parse(const void *bytes, size_t size, Header *header, Result *result, Error *error) {
    *header = (Header){0};
    *result = (Result){0};
    Bytes text;
    bool done = bytes_copy(&text, bytes, size, error) && bytes_to_text(&text, error) &&
                result_from_text(&text, header, result, error);
    free(text.data);
    return done;
}

bool result_read(const char *path, Header *header, Result *result, Error *error) {
    *header = (Header){0};
    *result = (Result){0};
    Bytes text;
    if (!input_file_read_text(path, MAX_FILE_BYTES, &text, error)) return false;
    bool done = result_from_text(&text, header, result, error);
    free(text.data);
    return done || FAIL_IN(error, "%s", input_file_name(path));
}
