#include "workunits/workunit.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "base/output_file.h"
#include "workunits/document.h"
#include "workunits/header_compose.h"
#include "workunits/payload.h"

static bool skip_to(Markup *markup, const char *name, Tag *tag) {
    while (markup_next_tag(markup, tag))
        if (tag->kind == TAG_OPENING && span_is(tag->name, name)) return true;
    return false;
}

uint32_t workunit_checksum(const Workunit *workunit) {
    return (uint32_t)crc32_z(0, workunit->payload, payload_size(&workunit->header));
}

bool workunit_seal(Workunit *workunit, Error *error) {
    workunit->header.has_checksum = true;
    workunit->header.checksum = workunit_checksum(workunit);
    return header_compose(&workunit->header, error);
}

static bool read_data(Markup *markup, Workunit *workunit, Error *error) {
    Tag tag;
    if (!skip_to(markup, "data", &tag))
        return FAIL_AT(error, markup, markup->end, "the file is cut short: no <data> follows the header");
    size_t size = payload_size(&workunit->header);
    workunit->payload = allocate(size, 1, error);
    if (!workunit->payload || !payload_read(markup, &tag, workunit->payload, size, error)) return false;
    if (workunit->header.has_checksum && workunit_checksum(workunit) != workunit->header.checksum)
        return FAIL_AT(error, markup, tag.start,
                       "the samples are damaged: they do not match <samples_crc32>");
    return !skip_to(markup, "workunit_header", &tag) ||
           FAIL_AT(error, markup, tag.start, "a second workunit begins; give each its own file");
}

bool workunit_from_text(const Bytes *text, Workunit *workunit, Error *error) {
    *workunit = (Workunit){0};
    Markup markup;
    if (!document_begin(text, DOCUMENT_WORKUNIT, &markup, &workunit->header, error)) return false;
    if (read_data(&markup, workunit, error)) return true;
    workunit_free(workunit);
    return false;
}

bool workunit_parse(const void *bytes, size_t size, Workunit *workunit, Error *error) {
    *workunit = (Workunit){0};
    Bytes text;
    bool done = bytes_copy(&text, bytes, size, error) && bytes_to_text(&text, error) &&
                workunit_from_text(&text, workunit, error);
    free(text.data);
    return done;
}

bool workunit_read(const char *path, Workunit *workunit, Error *error) {
    *workunit = (Workunit){0};
    Bytes text;
    if (!input_file_read_text(path, MAX_FILE_BYTES, &text, error)) return false;
    bool done = workunit_from_text(&text, workunit, error);
    free(text.data);
    return done || FAIL_IN(error, "%s", input_file_name(path));
}

void workunit_print(FILE *stream, const Workunit *workunit, bool binary) {
    fprintf(stream, "<workunit>\n<app_name>setiathome_v8</app_name>\n%s", workunit->header.text);
    payload_print(stream, workunit->payload, payload_size(&workunit->header), binary);
    fputs("</workunit>\n", stream);
}

bool workunit_write_as(const char *path, const Workunit *workunit, WorkunitStyle style, Error *error) {
    MemoryFile plain;
    if (!memory_file_open(&plain, error)) return false;
    workunit_print(plain.stream, workunit, style.binary);
    if (!memory_file_close(&plain, error)) return false;
    bool done = style.gzip ? output_file_save_gzip(path, plain.data, plain.size, PACK_USUAL, error)
                           : output_file_save(path, plain.data, plain.size, error);
    free(plain.data);
    return done;
}

bool workunit_write(const char *path, const Workunit *workunit, Error *error) {
    return workunit_write_as(path, workunit, (WorkunitStyle){0}, error);
}

void workunit_free(Workunit *workunit) {
    header_free(&workunit->header);
    free(workunit->payload);
    workunit->payload = NULL;
}
