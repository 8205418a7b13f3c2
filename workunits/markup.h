// The tags and text of workunits and results, which look like XML and are not.
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    const char *start;
    size_t length;
} Span;

// A file in memory, and how far it has been read.
typedef struct {
    const char *begin, *at, *end;
} Markup;

typedef enum { TAG_OPENING, TAG_CLOSING, TAG_EMPTY } TagKind;

typedef struct {
    TagKind kind;
    const char *start; // its '<'
    Span name, attributes;
} Tag;

// For "%.*s" in a message, cut to a readable length.
#define SPAN_QUOTE(span) (int)((span).length < 40 ? (span).length : 40), (span).start

static inline bool span_is(Span span, const char *text) {
    return span.length == strlen(text) && memcmp(span.start, text, span.length) == 0;
}

static inline bool is_blank(char character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

// Moves past the next tag, skipping text, comments and declarations. False at the end of the file.
bool markup_next_tag(Markup *markup, Tag *tag);

// The value, quoted or not. Its start is NULL if the tag has no such attribute.
Span tag_attribute(const Tag *tag, const char *name);

// What stands between two tags as it is meant: no comments, entities resolved, white space made single
// spaces and trimmed. `text` has room for `size` bytes; false if that was not enough. It never grows.
bool markup_plain_text(Span content, char *text, size_t size);

// Counts from 1, whatever the line ends.
size_t markup_line(const Markup *markup, const char *place);

// `return FAIL_AT(...)` is FAIL with "line N: " in front.
#define FAIL_AT(error, markup, place, ...)                                                                   \
    (error_set(error, ERROR_INPUT, __VA_ARGS__), FAIL_IN(error, "line %zu", markup_line(markup, place)))
