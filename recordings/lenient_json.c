#include "recordings/lenient_json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// Copies text into strict JSON with the same lines. The input ends with a zero byte.
typedef struct {
    const char *from, *end;
    char *to;
    char *last_comma; // unless a value has come since
    bool latin_1;
} Copier;

static bool looking_at(const Copier *copier, const char *text) {
    return strncmp(copier->from, text, strlen(text)) == 0;
}

static void copy_string(Copier *copier) {
    *copier->to++ = *copier->from++;
    for (bool escaped = false; copier->from < copier->end;) {
        unsigned char byte = (unsigned char)*copier->from++;
        if (byte >= 0x80 && copier->latin_1) {
            *copier->to++ = (char)(0xC0 | byte >> 6);
            byte &= 0xBF;
        }
        *copier->to++ = (char)(byte < ' ' && byte != '\n' ? ' ' : byte);
        if (byte == '"' && !escaped) return;
        escaped = byte == '\\' && !escaped;
    }
}

static bool skip_comment(Copier *copier) {
    if (looking_at(copier, "//") || looking_at(copier, "#")) {
        copier->from += strcspn(copier->from, "\r\n");
        return true;
    }
    const char *closing = looking_at(copier, "/*") ? strstr(copier->from + 2, "*/") : NULL;
    for (; closing && copier->from < closing + 2; copier->from++)
        if (*copier->from == '\n') *copier->to++ = '\n';
    return closing != NULL;
}

static bool quote_non_number(Copier *copier) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (*copier->from == *words[i] && looking_at(copier, words[i])) {
            copier->to += sprintf(copier->to, "\"%s\"", words[i]);
            copier->from += strlen(words[i]);
            return true;
        }
    return false;
}

static void copy_token(Copier *copier) {
    char first = *copier->from;
    if (copier->last_comma && (first == '}' || first == ']')) *copier->last_comma = ' ';
    if (!isspace((unsigned char)first)) copier->last_comma = first == ',' ? copier->to : NULL;
    if (first == '"')
        copy_string(copier);
    else if (!quote_non_number(copier))
        *copier->to++ = *copier->from++;
}

static json_t *parse_as(Bytes text, bool latin_1, char *strict, json_error_t *fault) {
    Copier copier = {.from = text.data, .end = text.data + text.size, .to = strict, .latin_1 = latin_1};
    while (copier.from < copier.end) {
        if (skip_comment(&copier)) continue;
        bool unclosed_comment = looking_at(&copier, "/*");
        copy_token(&copier);
        if (unclosed_comment) break; // the parser will stumble on the slash
    }
    size_t flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES;
    return json_loadb(strict, (size_t)(copier.to - strict), flags, fault);
}

json_t *lenient_json_parse(Bytes text, Error *error) {
    char *strict = allocate(text.size + 1, 2, error);
    if (!strict) return NULL;
    json_error_t fault;
    json_t *root = parse_as(text, false, strict, &fault);
    if (!root && json_error_code(&fault) == json_error_invalid_utf8)
        root = parse_as(text, true, strict, &fault);
    free(strict);
    if (!root) error_set(error, ERROR_INPUT, "line %d is not JSON: %s", fault.line, fault.text);
    return root;
}
