// In x-setiathome, four characters from ' ' to '_' hold three bytes, in lines of 64.
#include "workunits/payload.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

enum { LINE_WIDTH = 64, LINE_BYTES = LINE_WIDTH / 4 * 3 };

static const char CLOSING[] = "</data"; // its small letters cannot be payload

typedef struct {
    const Markup *markup;
    Span text;         // between the tags
    size_t characters; // how many it should hold, line ends apart
} Encoded;

static bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

// Takes one line from the front of `rest`, with its line end.
static Span take_line(Span *rest) {
    Span line = {rest->start, 0};
    while (line.length < rest->length && !is_line_end(line.start[line.length])) line.length++;
    size_t taken = line.length + (line.length < rest->length);
    if (taken < rest->length && line.start[line.length] == '\r' && line.start[taken] == '\n') taken++;
    *rest = (Span){rest->start + taken, rest->length - taken};
    return line;
}

static size_t length_without_blanks(Span line) {
    while (line.length > 0 && is_blank(line.start[line.length - 1])) line.length--;
    return line.length;
}

static size_t width_of_line(const Encoded *encoded, size_t index) {
    size_t before = index * LINE_WIDTH,
           left = before < encoded->characters ? encoded->characters - before : 0;
    return left < LINE_WIDTH ? left : LINE_WIDTH;
}

// An empty line is either one that somebody added, or one of spaces that somebody stripped.
typedef struct {
    const Encoded *encoded;
    bool empty_lines_count;
    Span rest;
    size_t index; // of the next line
} Lines;

static Lines lines_of(const Encoded *encoded, bool empty_lines_count) {
    Lines lines = {encoded, empty_lines_count, encoded->text, 0};
    Span after_tag = lines.rest, first = take_line(&after_tag);
    if (length_without_blanks(first) == 0) lines.rest = after_tag;
    return lines;
}

static bool next_line(Lines *lines, Span *line, size_t *width) {
    while (lines->rest.length > 0) {
        *line = take_line(&lines->rest);
        *width = width_of_line(lines->encoded, lines->index);
        bool empty = length_without_blanks(*line) == 0 && (line->length < *width || *width == 0);
        bool indents_the_tag = line->start + line->length == lines->rest.start;
        if (empty && (!lines->empty_lines_count || indents_the_tag)) continue;
        lines->index++;
        return true;
    }
    return false;
}

static size_t count_lines(Lines lines) {
    Span line;
    size_t width;
    while (next_line(&lines, &line, &width)) {
    }
    return lines.index;
}

// Short lines are taken to have lost their trailing spaces only if no line has kept any.
static bool copy_lines(Lines lines, char *characters, Error *error) {
    const Markup *markup = lines.encoded->markup;
    Span line, first_short = {0};
    size_t width, short_width = 0;
    bool spaces_kept = false;
    for (; next_line(&lines, &line, &width); characters += width) {
        if (length_without_blanks(line) > width)
            return FAIL_AT(error, markup, line.start, "this line of the payload has %zu characters, not %zu",
                           line.length, width);
        if (line.length < width && !first_short.start) {
            first_short = line;
            short_width = width;
        }
        spaces_kept |= line.length > 0 && line.start[line.length - 1] == ' ';
        memset(characters, ' ', width);
        memcpy(characters, line.start, line.length < width ? line.length : width);
    }
    return !first_short.start || !spaces_kept ||
           FAIL_AT(error, markup, first_short.start,
                   "this line of the payload is cut short: it has %zu characters, not %zu",
                   first_short.length, short_width);
}

static bool mend_lines(const Encoded *encoded, char *characters, Error *error) {
    size_t expected = (encoded->characters + LINE_WIDTH - 1) / LINE_WIDTH;
    size_t filled = count_lines(lines_of(encoded, false));
    if (filled == expected) return copy_lines(lines_of(encoded, false), characters, error);
    size_t all = count_lines(lines_of(encoded, true));
    if (all == expected) return copy_lines(lines_of(encoded, true), characters, error);
    const char *cause = "empty lines were added or lost";
    if (all < expected) cause = "it is cut short, or a line is lost";
    if (filled > expected) cause = "lines were added or repeated";
    return FAIL_AT(error, encoded->markup, encoded->text.start,
                   "the payload has %zu lines, not %zu: %s; get the file again", filled, expected, cause);
}

// Counts what is not a line end, and refuses what cannot be payload.
static bool count_characters(const Encoded *encoded, size_t *count, Error *error) {
    *count = 0;
    for (const char *at = encoded->text.start; at < encoded->text.start + encoded->text.length; at++) {
        *count += !is_line_end(*at);
        if ((*at < ' ' || *at > '_') && !is_blank(*at))
            return FAIL_AT(error, encoded->markup, at, "the payload is damaged: byte 0x%02X cannot be in it",
                           (unsigned char)*at);
    }
    return true;
}

static bool decode(const char *characters, size_t count, uint8_t *payload, size_t size) {
    // What the stock program makes of the closing tag, when a payload is a byte or two short.
    static const uint8_t past_the_end[] = {0xDC, 0x43};
    size_t filled = 0;
    for (const char *group = characters; group < characters + count; group += 4) {
        uint32_t bits = 0;
        for (int i = 0; i < 4; i++) {
            if (group[i] < ' ') return false;
            bits |= (uint32_t)(group[i] - ' ') << 6 * i;
        }
        for (int i = 0; i < 3 && filled < size; i++) payload[filled++] = (uint8_t)(bits >> 8 * i);
    }
    for (size_t i = 0; filled < size && i < sizeof past_the_end; i++) payload[filled++] = past_the_end[i];
    return true;
}

// length= counts a line end after the tag and one after each line. Rounding forgives either end's absence.
static size_t characters_in_length(size_t length) {
    if (length == 0) return 0;
    return (length - 1) / (LINE_WIDTH + 1) * LINE_WIDTH + ((length - 1) % (LINE_WIDTH + 1) + 1) / 4 * 4;
}

static bool fits(size_t characters, size_t size) {
    return characters % 4 == 0 && characters / 4 * 3 + 2 >= size && characters / 4 * 3 <= size + 2;
}

static bool refuse_size(const Markup *markup, const char *place, size_t held, size_t size, Error *error) {
    return FAIL_AT(error, markup, place,
                   "the payload is %s: it holds %zu bytes, but <nsamples> and <wu_bits_per_sample> make %zu",
                   held < size ? "cut short" : "too long", held, size);
}

static void copy_without_line_ends(Span text, char *characters) {
    for (size_t i = 0; i < text.length; i++)
        if (!is_line_end(text.start[i])) *characters++ = text.start[i];
}

// Eight characters at once, with the first in the lowest byte. False if any cannot be payload.
static bool decode_line(const char *line, uint8_t *bytes) {
    uint64_t all = 0;
    for (size_t i = 0; i < LINE_WIDTH / 8; i++) {
        uint64_t word;
        memcpy(&word, line + 8 * i, sizeof word);
        all |= word -= 0x2020202020202020;
        word = (word & 0x003F003F003F003F) | (word >> 2 & 0x0FC00FC00FC00FC0);
        word = (word & 0x00000FFF00000FFF) | (word >> 4 & 0x00FFF00000FFF000);
        word = (word & 0xFFFFFF) | word >> 32 << 24;
        memcpy(bytes + 6 * i, &word, 6);
    }
    return (all & 0xC0C0C0C0C0C0C0C0) == 0 && line[LINE_WIDTH] == '\n';
}

// The quick way, for a payload that is just as it was written. False leaves it to the careful one.
static bool decode_as_written(Encoded encoded, uint8_t *payload, size_t size) {
    size_t lines = (encoded.characters + LINE_WIDTH - 1) / LINE_WIDTH;
    const char *line = encoded.text.start + 1;
    if (!fits(encoded.characters, size) || encoded.text.length != 1 + encoded.characters + lines ||
        line[-1] != '\n')
        return false;
    size_t rest = encoded.characters;
    for (; rest > LINE_WIDTH;
         rest -= LINE_WIDTH, line += LINE_WIDTH + 1, payload += LINE_BYTES, size -= LINE_BYTES)
        if (!decode_line(line, payload)) return false;
    for (size_t i = 0; i < rest; i++)
        if (line[i] > '_') return false;
    return line[rest] == '\n' && decode(line, rest, payload, size);
}

static bool read_encoded(Encoded encoded, uint8_t *payload, size_t size, Error *error) {
    if (decode_as_written(encoded, payload, size)) return true;
    size_t count;
    if (!count_characters(&encoded, &count, error)) return false;
    bool intact = count == encoded.characters;
    if (!fits(encoded.characters, size)) { // without a usable length=, nothing can be mended
        if (!fits(count, size))
            return refuse_size(encoded.markup, encoded.text.start, count / 4 * 3, size, error);
        encoded.characters = count;
    }
    char *characters = allocate(encoded.characters, 1, error);
    if (!characters) return false;
    if (intact) copy_without_line_ends(encoded.text, characters);
    bool done =
        (intact || mend_lines(&encoded, characters, error)) &&
        (decode(characters, encoded.characters, payload, size) ||
         FAIL_AT(error, encoded.markup, encoded.text.start, "tabs have replaced spaces in the payload"));
    free(characters);
    return done;
}

static bool read_text(Markup *markup, size_t length, uint8_t *payload, size_t size, Error *error) {
    const char *end = memmem(markup->at, (size_t)(markup->end - markup->at), CLOSING, strlen(CLOSING));
    if (!end)
        return FAIL_AT(error, markup, markup->end,
                       "the payload is cut short: the file ends before </data>; get it again");
    Encoded encoded = {markup, {markup->at, (size_t)(end - markup->at)}, characters_in_length(length)};
    markup->at = end;
    return read_encoded(encoded, payload, size, error);
}

static bool read_binary(Markup *markup, size_t length, uint8_t *payload, size_t size, Error *error) {
    const char *start = markup->at;
    size_t left = (size_t)(markup->end - start);
    if (length < size || length > size + 2) return refuse_size(markup, start, length, size, error);
    if (left < length) return refuse_size(markup, start, left, length, error);
    markup->at += length;
    while (markup->at < markup->end && is_blank(*markup->at)) markup->at++;
    if ((size_t)(markup->end - markup->at) < strlen(CLOSING) ||
        memcmp(markup->at, CLOSING, strlen(CLOSING)) != 0)
        return FAIL_AT(error, markup, start,
                       "</data> does not follow the binary payload: the file is cut short, or was changed as "
                       "if it were text; get it again");
    memcpy(payload, start, size);
    return true;
}

static size_t stated_length(const Tag *data) {
    Span value = tag_attribute(data, "length");
    char text[12];
    uint64_t length;
    bool stated =
        value.start && markup_plain_text(value, text, sizeof text) && text_to_unsigned(text, &length);
    return stated ? length : 0;
}

bool payload_read(Markup *markup, const Tag *data, uint8_t *payload, size_t size, Error *error) {
    Span encoding = tag_attribute(data, "encoding");
    if (!encoding.start || span_is(encoding, "x-setiathome"))
        return read_text(markup, stated_length(data), payload, size, error);
    if (span_is(encoding, "binary")) return read_binary(markup, stated_length(data), payload, size, error);
    return FAIL_AT(error, markup, data->start, "the encoding \"%.*s\" is neither x-setiathome nor binary",
                   SPAN_QUOTE(encoding));
}

// Three bytes make four characters, lowest bits first.
static void spell_group(const uint8_t bytes[3], char *text) {
    uint32_t bits = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
    uint32_t four =
        0x20202020 + (bits & 0x3F) + (bits << 2 & 0x3F00) + (bits << 4 & 0x3F0000) + (bits << 6 & 0x3F000000);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) text[i] = (char)(four >> 8 * i);
}

// Many lines at a time, since splitting a recording spends much of its time here.
static void print_lines(FILE *stream, const uint8_t *payload, size_t size) {
    char text[256 * (LINE_WIDTH + 1)], *end = text;
    for (size_t at = 0; at < size; at += LINE_BYTES) {
        uint8_t last[LINE_BYTES] = {0};
        size_t count = size - at < LINE_BYTES ? size - at : LINE_BYTES;
        const uint8_t *bytes = count == LINE_BYTES ? payload + at : memcpy(last, payload + at, count);
        for (size_t i = 0; i < count; i += 3, end += 4) spell_group(bytes + i, end);
        *end++ = '\n';
        if (end < text + sizeof text && at + count < size) continue;
        fwrite(text, 1, (size_t)(end - text), stream);
        end = text;
    }
}

void payload_print(FILE *stream, const uint8_t *payload, size_t size, bool binary) {
    if (binary) {
        fprintf(stream, "<data length=%zu encoding=\"binary\">", size);
        fwrite(payload, 1, size, stream);
    } else {
        size_t characters = (size + 2) / 3 * 4, lines = (size + LINE_BYTES - 1) / LINE_BYTES;
        fprintf(stream, "<data length=%zu encoding=\"x-setiathome\">\n", 1 + characters + lines);
        print_lines(stream, payload, size);
    }
    fputs("</data>\n", stream);
}
