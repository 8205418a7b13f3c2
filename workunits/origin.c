#include "workunits/origin.h"

#include "base/text.h"
#include "workunits/limits.h"

#define LAST_SAMPLE 0x1p62

// Readers that go line by line know a tag by how it begins, so none of these may begin as one of theirs does.
#define NUMBER(member, type, least, most)                                                                    \
    { "cut_" #member, offsetof(Origin, member), type, least, most, false }
#define OPTIONAL_NUMBER(member, type, most)                                                                  \
    { "cut_" #member, offsetof(Origin, member), type, 0, most, true }
#define PART(prefix, owner, member, type, least, most)                                                       \
    { "cut_" #prefix #member, offsetof(owner, member), type, least, most, false }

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
    OPTIONAL_NUMBER(window, FIELD_WHOLE, UINT32_MAX),
    OPTIONAL_NUMBER(beam_degrees, FIELD_REAL, 360),
    {0},
};

static const Field scan[] = {
    PART(whole_, ScanExtent, start_julian_date, FIELD_REAL, 0, 1e7),
    PART(whole_, ScanExtent, seconds, FIELD_REAL, 0, 1e12),
    PART(whole_, ScanExtent, low_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    PART(whole_, ScanExtent, high_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    PART(whole_, ScanExtent, windows, FIELD_WHOLE, 0, UINT32_MAX),
    PART(whole_, ScanExtent, workunits, FIELD_WHOLE, 0, UINT32_MAX),
    {0},
};

static const Field site[] = {
    PART(, Observatory, latitude, FIELD_REAL, -90, 90),
    PART(, Observatory, longitude, FIELD_REAL, -180, 180),
    PART(, Observatory, metres, FIELD_REAL, -1e4, 1e5),
    {0},
};

static const Field notch[] = {
    PART(edge_, Band, low_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    PART(edge_, Band, high_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    {0},
};

static const Section ORIGIN = {"cut_from", numbers}, SCAN = {"cut_scan", scan}, SITE = {"cut_site", site},
                     NOTCH = {"cut_notch", notch};

static const char POINTING_FRAME[] = "J2000", UNKNOWN[] = "unknown";

static void print_name(FILE *stream, const char *tag, const char *text) {
    if (!*text) return;
    fprintf(stream, "<%s>", tag);
    text_print_markup(stream, text);
    fprintf(stream, "</%s>", tag);
}

static void print_part(FILE *stream, const Section *section, const void *record) {
    fprintf(stream, "<%s>", section->element);
    section_print(stream, section, record);
    fprintf(stream, "</%s>", section->element);
}

void origin_print(FILE *stream, const Origin *origin) {
    if (!origin_is_known(origin)) return;
    fputs("<cut_from>", stream);
    print_name(stream, "cut_recording", origin->recording);
    print_name(stream, "cut_datatype", origin->datatype);
    section_print(stream, &ORIGIN, origin);
    print_name(stream, "cut_target", origin->target);
    print_name(stream, "cut_polarisation", origin->polarisation);
    print_name(stream, "cut_pointing", origin->has_pointing ? POINTING_FRAME : UNKNOWN);
    print_name(stream, "cut_date", origin->is_undated ? UNKNOWN : "");
    if (origin->has_site) print_part(stream, &SITE, &origin->site);
    if (origin->scan.start_julian_date > 0) print_part(stream, &SCAN, &origin->scan);
    for (uint32_t i = 0; i < origin->notch_count; i++) print_part(stream, &NOTCH, &origin->notches[i]);
    fputs("</cut_from>", stream);
}

static void read_name(const Element *parent, const char *tag, char *text, size_t size) {
    const Element *element = element_child(parent, NULL, tag);
    if (element) markup_plain_text(element->content, text, size);
    text_sanitize(text);
}

static bool says(const Element *parent, const char *tag, const char *word) {
    char text[16] = "";
    read_name(parent, tag, text, sizeof text);
    return strcmp(text, word) == 0;
}

static bool read_part(const Tree *tree, const Element *parent, const Section *section, void *record,
                      Error *error) {
    const Element *element;
    return tree_only_child(tree, parent, section->element, &element, error) &&
           (!element || section_read(section, record, tree, element, error));
}

static bool read_notches(const Tree *tree, const Element *parent, Origin *origin, Error *error) {
    for (const Element *each = NULL; (each = element_child(parent, each, NOTCH.element));) {
        if (origin->notch_count == MAX_NOTCHES)
            return FAIL_AT(error, tree->markup, each->tag.start, "more than the limit of %d <%s>",
                           MAX_NOTCHES, NOTCH.element);
        if (!section_read(&NOTCH, &origin->notches[origin->notch_count++], tree, each, error)) return false;
    }
    return true;
}

bool origin_read(const Tree *tree, Origin *origin, Error *error) {
    const Element *element;
    if (!tree_only_child(tree, tree->elements, ORIGIN.element, &element, error)) return false;
    if (!element) return true;
    read_name(element, "cut_recording", origin->recording, sizeof origin->recording);
    read_name(element, "cut_datatype", origin->datatype, sizeof origin->datatype);
    read_name(element, "cut_target", origin->target, sizeof origin->target);
    read_name(element, "cut_polarisation", origin->polarisation, sizeof origin->polarisation);
    origin->has_pointing = says(element, "cut_pointing", POINTING_FRAME);
    origin->is_undated = says(element, "cut_date", UNKNOWN);
    origin->has_site = element_child(element, NULL, SITE.element) != NULL;
    return section_read(&ORIGIN, origin, tree, element, error) &&
           read_part(tree, element, &SITE, &origin->site, error) &&
           read_part(tree, element, &SCAN, &origin->scan, error) &&
           read_notches(tree, element, origin, error) &&
           (origin->scale != 0 || FAIL_AT(error, tree->markup, element->tag.start, "<cut_scale> is 0"));
}
