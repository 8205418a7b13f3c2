// A header's text, from its fields.
#include <stdlib.h>

#include "base/memory_file.h"
#include "base/text.h"
#include "workunits/header_fields.h"
#include "workunits/header_read.h"
#include "workunits/origin_element.h"

static void print_fields(FILE *stream, const Section *section, const void *record) {
    for (const Field *field = section->fields; field->name; field++)
        fprintf(stream, "<%s>%s</%s>", field->name, number_to_text(field_get(field, record)).text,
                field->name);
}

static void print_section(FILE *stream, const Section *section, const void *record, const char *more) {
    fprintf(stream, "<%s>", section->element);
    print_fields(stream, section, record);
    fprintf(stream, "%s</%s>", more, section->element);
}

static void print_data_desc(FILE *stream, const Header *header) {
    fputs("<data_desc>", stream);
    print_fields(stream, &TRACK_START, &header->track[0]);
    print_fields(stream, &TRACK_END, &header->track[header->track_length - 1]);
    print_fields(stream, &DATA_DESC, header);
    fputs("<coords>", stream);
    for (size_t i = 0; i < header->track_length; i++)
        print_section(stream, &COORDINATE, &header->track[i], "");
    fputs("</coords></data_desc>", stream);
}

static void print_analysis_cfg(FILE *stream, const Header *header) {
    fputs("<analysis_cfg>", stream);
    print_fields(stream, &ANALYSIS_CFG, header);
    // No search uses this length, but every workunit has it.
    fputs("<triplet_pot_length>256</triplet_pot_length><chirps>", stream);
    for (size_t i = 0; i < header->settings.chirp_count; i++)
        print_section(stream, &CHIRP_PARAMETER, &header->settings.chirps[i], "");
    fputs("</chirps></analysis_cfg>", stream);
}

static void print_origin(FILE *stream, const Origin *origin) {
    if (!origin_is_known(origin)) return;
    fprintf(stream, "<%s>", ORIGIN.element);
    origin_print_names(stream, origin);
    print_fields(stream, &ORIGIN, origin);
    fprintf(stream, "</%s>", ORIGIN.element);
}

static void print_header(FILE *stream, const Header *header) {
    fputs("<workunit_header><name>", stream);
    text_print_markup(stream, header->name);
    fputs("</name><group_info>", stream);
    print_data_desc(stream, header);
    print_section(stream, &RECEIVER_CFG, header, "");
    print_section(stream, &SPLITTER_CFG, header, "<data_type>encoded</data_type>");
    print_analysis_cfg(stream, header);
    fputs("</group_info>", stream);
    print_section(stream, &SUBBAND_DESC, header, "");
    print_origin(stream, &header->origin);
    fputs("</workunit_header>", stream);
}

// The draft is read back, so that the text is exactly what a reader of the file will hold.
bool header_compose(Header *header, Error *error) {
    MemoryFile draft;
    if (!header_check(header, error) || !memory_file_open(&draft, error)) return false;
    print_header(draft.stream, header);
    if (!memory_file_close(&draft, error)) return false;

    Markup markup = {draft.data, draft.data, draft.data + draft.size};
    Tag opening;
    markup_next_tag(&markup, &opening);
    Header copy;
    bool done = header_read(&markup, &opening, &copy, error);
    free(draft.data);
    if (!done) return false;
    memcpy(header->name, copy.name, sizeof header->name);
    free(header->text);
    header->text = copy.text;
    copy.text = NULL;
    header_free(&copy);
    return true;
}
