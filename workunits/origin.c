#include "workunits/origin.h"

#include "base/text.h"
#include "workunits/limits.h"

#define LAST_SAMPLE 0x1p62

// Readers that go line by line know a tag by how it begins, so none of these may begin as one of theirs does.
#define NUMBER(member, type, least, most)                                                                    \
    { "cut_" #member, offsetof(Origin, member), type, least, most, false }

static const Field numbers[] = {
    NUMBER(sample_rate, FIELD_REAL, 1, HIGHEST_HZ),
    NUMBER(capture_start, FIELD_REAL, 0, LAST_SAMPLE),
    NUMBER(capture_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    NUMBER(first_sample, FIELD_REAL, 0, LAST_SAMPLE),
    NUMBER(sample_count, FIELD_REAL, 1, LAST_SAMPLE / 2),
    NUMBER(tuned_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    NUMBER(scale, FIELD_REAL, -2, 2),
    NUMBER(subband, FIELD_WHOLE, 0, UINT32_MAX),
    NUMBER(low_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    NUMBER(high_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    {0},
};

static const Section ORIGIN = {"cut_from", numbers};

void origin_print(FILE *stream, const Origin *origin) {
    if (!origin_is_known(origin)) return;
    fputs("<cut_from><cut_recording>", stream);
    text_print_markup(stream, origin->recording);
    fputs("</cut_recording><cut_datatype>", stream);
    text_print_markup(stream, origin->datatype);
    fputs("</cut_datatype>", stream);
    section_print(stream, &ORIGIN, origin);
    fputs("</cut_from>", stream);
}

static void read_name(const Element *parent, const char *tag, char *text, size_t size) {
    const Element *element = element_child(parent, NULL, tag);
    if (element) markup_plain_text(element->content, text, size);
    text_sanitize(text);
}

bool origin_read(const Tree *tree, Origin *origin, Error *error) {
    const Element *element;
    if (!tree_only_child(tree, tree->elements, ORIGIN.element, &element, error)) return false;
    if (!element) return true;
    read_name(element, "cut_recording", origin->recording, sizeof origin->recording);
    read_name(element, "cut_datatype", origin->datatype, sizeof origin->datatype);
    return section_read(&ORIGIN, origin, tree, element, error) &&
           (origin->scale != 0 || FAIL_AT(error, tree->markup, element->tag.start, "<cut_scale> is 0"));
}
