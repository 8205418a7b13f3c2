#include "workunits/document.h"

#include <strings.h>

#include "base/memory.h"
#include "workunits/header_read.h"
#include "workunits/limits.h"

static bool refuse_foreign(const Bytes *text, Error *error) {
    static const struct {
        const char *magic, *what;
    } archives[] = {{"PK\3\4", "zip"},    {"BZh", "bzip2"},       {"\3757zXZ", "xz"},
                    {"7z\274\257", "7z"}, {"(\265/\375", "zstd"}, {"\37\213", "doubled gzip"}};
    if (!text->data[strspn(text->data, " \t\r\n")] && strlen(text->data) == text->size)
        return FAIL(error, ERROR_INPUT, "the file is empty");
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        if (strncmp(text->data, archives[i].magic, strlen(archives[i].magic)) == 0)
            return FAIL(error, ERROR_INPUT, "this is a %s archive; unpack it first", archives[i].what);
    return FAIL(error, ERROR_INPUT, "neither a workunit nor a result: there is no <workunit_header>");
}

static bool content_starts_with(const Markup *markup, const char *word) {
    const char *at = markup->at + strspn(markup->at, " \t\r\n");
    return strncasecmp(at, word, strlen(word)) == 0;
}

// Astropulse shares our outer tags, but searches dispersion measures.
static bool is_astropulse(const Bytes *text, bool header_is_ours) {
    Markup markup = {text->data, text->data, text->data + text->size};
    if (text->size > MAX_HEADER_BYTES) markup.end = text->data + MAX_HEADER_BYTES;
    for (Tag tag; markup_next_tag(&markup, &tag);) {
        if (span_is(tag.name, "app_name") && content_starts_with(&markup, "astropulse")) return true;
        if (header_is_ours && span_is(tag.name, "workunit_header")) return false;
        if (header_is_ours) continue;
        if (span_is(tag.name, "name") && content_starts_with(&markup, "ap_")) return true;
        if (span_is(tag.name, "dm_low") || span_is(tag.name, "dm_hi")) return true;
    }
    return false;
}

static bool refuse_astropulse(Error *error) {
    return FAIL(error, ERROR_INPUT, "this is an Astropulse file; starsift searches multibeam workunits only");
}

static bool find_header(const Bytes *text, Markup *markup, Tag *tag, DocumentKind *kind, Error *error) {
    *markup = (Markup){text->data, text->data, text->data + text->size};
    *kind = DOCUMENT_WORKUNIT;
    bool begun = false;
    while (markup_next_tag(markup, tag)) {
        if (tag->kind != TAG_OPENING) continue;
        if (span_is(tag->name, "workunit_header")) return true;
        if (*kind == DOCUMENT_RESULT)
            return FAIL_AT(error, markup, tag->start, "<result> does not start with <workunit_header>");
        if (span_is(tag->name, "result")) *kind = DOCUMENT_RESULT;
        begun |= span_is(tag->name, "workunit") || *kind == DOCUMENT_RESULT;
    }
    if (is_astropulse(text, false)) return refuse_astropulse(error);
    if (!begun) return refuse_foreign(text, error);
    return FAIL_AT(error, markup, markup->end, "the file is cut short, or has no <workunit_header>");
}

bool document_identify(const Bytes *text, DocumentKind *kind, Error *error) {
    Markup markup;
    Tag tag;
    return find_header(text, &markup, &tag, kind, error);
}

bool document_begin(const Bytes *text, DocumentKind kind, Markup *markup, Header *header, Error *error) {
    static const char *const nouns[] = {"workunit", "result"};
    Tag tag;
    DocumentKind found;
    *header = (Header){0};
    if (!find_header(text, markup, &tag, &found, error)) return false;
    if (found != kind) return FAIL(error, ERROR_INPUT, "this is a %s, not a %s", nouns[found], nouns[kind]);
    bool done = header_read(markup, &tag, header, error);
    if (!is_astropulse(text, done)) return done;
    header_free(header);
    return refuse_astropulse(error);
}
