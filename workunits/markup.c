#include "workunits/markup.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

static const char COMMENT[] = "<!--", CDATA[] = "<![CDATA[";

static bool starts_with(const char *at, const char *end, const char *prefix) {
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static const char *find(const char *at, const char *end, const char *needle) {
    const char *found = memmem(at, (size_t)(end - at), needle, strlen(needle));
    return found ? found : end;
}

static const char *past(const char *at, const char *end, const char *needle) {
    const char *found = find(at, end, needle);
    return found == end ? end : found + strlen(needle);
}

static const char *past_blanks(const char *at, const char *end) {
    while (at < end && is_blank(*at)) at++;
    return at;
}

static bool starts_name(char character) {
    return ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') || character == '_';
}

static Span name_at(const char *at, const char *end) {
    const char *start = at;
    while (at < end && (starts_name(*at) || (*at >= '-' && *at <= ':' && *at != '/'))) at++;
    return (Span){start, (size_t)(at - start)};
}

// Reads what follows an '=', and moves past it.
static Span take_value(const char **at, const char *end) {
    const char *start = past_blanks(*at, end), *stop = start;
    if (start < end && (*start == '"' || *start == '\'')) {
        stop = memchr(start + 1, *start, (size_t)(end - start - 1));
        *at = stop ? stop + 1 : end;
        return (Span){start + 1, (size_t)((stop ? stop : end) - start - 1)};
    }
    while (stop < end && !is_blank(*stop) && *stop != '<' && *stop != '>' && *stop != '/') stop++;
    *at = stop;
    return (Span){start, (size_t)(stop - start)};
}

// A '<' that starts no tag is text. Reading never steps back, so no file can make it slow.
static bool take_tag(Markup *markup, Tag *tag) {
    const char *at = markup->at + 1, *end = markup->end;
    bool closing = at < end && *at == '/';
    tag->start = markup->at;
    at += closing;
    markup->at = at;
    if (at == end || !starts_name(*at)) return false;

    tag->name = name_at(at, end);
    const char *attributes = at + tag->name.length;
    for (at = attributes; at < end && *at != '>' && *at != '<';)
        if (*at++ == '=') take_value(&at, end);
    markup->at = at;
    if (at == end || *at == '<') return false;

    markup->at++;
    tag->attributes = (Span){attributes, (size_t)(at - attributes)};
    tag->kind = at[-1] == '/' ? TAG_EMPTY : TAG_OPENING;
    if (closing) tag->kind = TAG_CLOSING;
    return true;
}

bool markup_next_tag(Markup *markup, Tag *tag) {
    const char *end = markup->end;
    for (;;) {
        const char *at = memchr(markup->at, '<', (size_t)(end - markup->at));
        markup->at = at ? at : end;
        if (!at) return false;
        if (starts_with(at, end, COMMENT))
            markup->at = past(at + strlen(COMMENT), end, "-->");
        else if (starts_with(at, end, CDATA))
            markup->at = past(at, end, "]]>");
        else if (take_tag(markup, tag))
            return true;
    }
}

Span tag_attribute(const Tag *tag, const char *name) {
    const char *at = tag->attributes.start, *end = at + tag->attributes.length;
    while (at < end) {
        Span key = name_at(at, end);
        at = past_blanks(at + key.length, end);
        if (at < end && *at == '=') {
            at++;
            Span value = take_value(&at, end);
            if (span_is(key, name)) return value;
        } else if (!key.length && at == key.start) {
            at++;
        }
    }
    return (Span){0};
}

typedef struct {
    char *text;
    size_t length, size;
    bool space_owed, overflowed;
} PlainText;

static void put_byte(PlainText *plain, char byte) {
    if (plain->length + 1 < plain->size)
        plain->text[plain->length++] = byte;
    else
        plain->overflowed = true;
}

static void put(PlainText *plain, char byte) {
    if (is_blank(byte)) {
        plain->space_owed = plain->length > 0;
        return;
    }
    if (plain->space_owed) put_byte(plain, ' ');
    plain->space_owed = false;
    put_byte(plain, (char)(byte ? byte : '?'));
}

static void put_code_point(PlainText *plain, uint32_t code) {
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    put(plain, (char)(lead[more] | code >> 6 * more));
    while (more-- > 0) put(plain, (char)(0x80 | (code >> 6 * more & 0x3F)));
}

// The character that "&name;" stands for, or 0.
static uint32_t entity_value(Span name) {
    static const char *const names[] = {"amp", "lt", "gt", "quot", "apos"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(name, names[i])) return (uint8_t)("&<>\"'"[i]);
    if (name.length < 2 || name.start[0] != '#') return 0;
    bool hexadecimal = name.start[1] == 'x';
    char *stop = NULL; // the ';' ends the number at the latest
    unsigned long code = strtoul(name.start + 1 + hexadecimal, &stop, hexadecimal ? 16 : 10);
    return stop == name.start + name.length && code <= 0x10FFFF ? (uint32_t)code : 0;
}

static const char *put_entity(PlainText *plain, const char *at, const char *end) {
    enum { LONGEST_ENTITY = 12 };
    const char *semicolon = memchr(at, ';', end - at < LONGEST_ENTITY ? (size_t)(end - at) : LONGEST_ENTITY);
    uint32_t code = semicolon ? entity_value((Span){at + 1, (size_t)(semicolon - at - 1)}) : 0;
    put_code_point(plain, code ? code : '&');
    return code ? semicolon + 1 : at + 1;
}

static const char *put_cdata(PlainText *plain, const char *at, const char *end) {
    for (const char *stop = find(at, end, "]]>"); at < stop; at++) put(plain, *at);
    return past(at, end, "]]>");
}

bool markup_plain_text(Span content, char *text, size_t size) {
    PlainText plain = {.text = text, .size = size};
    const char *at = content.start, *end = at + content.length;
    while (at < end && !plain.overflowed) {
        if (*at == '&')
            at = put_entity(&plain, at, end);
        else if (*at == '<' && starts_with(at, end, COMMENT))
            at = past(at + strlen(COMMENT), end, "-->");
        else if (*at == '<' && starts_with(at, end, CDATA))
            at = put_cdata(&plain, at + strlen(CDATA), end);
        else
            put(&plain, *at++);
    }
    text[plain.length] = '\0';
    return !plain.overflowed;
}

size_t markup_line(const Markup *markup, const char *place) {
    size_t line = 1;
    for (const char *at = markup->begin; (at = memchr(at, '\r', (size_t)(place - at))); at++) line++;
    for (const char *at = markup->begin; (at = memchr(at, '\n', (size_t)(place - at))); at++)
        line += at == markup->begin || at[-1] != '\r';
    return line;
}
