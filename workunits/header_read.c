#include "workunits/header_read.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "workunits/header_fields.h"
#include "workunits/header_text.h"

// A section stands in <group_info> or beside it.
static bool read_section(const Tree *tree, const Section *section, Header *header, const Element **element,
                         Error *error) {
    const Element *root = tree->elements, *group;
    if (!tree_only_child(tree, root, "group_info", &group, error) ||
        !tree_only_child(tree, root, section->element, element, error))
        return false;
    if (group && element_child(group, NULL, section->element)) {
        if (*element)
            return FAIL_AT(error, tree->markup, (*element)->tag.start, "a second <%s>", section->element);
        if (!tree_only_child(tree, group, section->element, element, error)) return false;
    }
    if (!*element)
        return FAIL_AT(error, tree->markup, root->tag.start, "the header has no <%s>", section->element);
    return section_read(section, header, tree, *element, error);
}

// Reads the records in a list such as <coords>. The array has room for two at least.
static void *read_list(const Tree *tree, const Element *parent, const char *list_name, const Section *item,
                       size_t item_size, size_t *count, Error *error) {
    const Element *list;
    if (!tree_only_child(tree, parent, list_name, &list, error)) return NULL;
    size_t capacity = 0;
    char *items = reserve(NULL, &capacity, 2, item_size, error);
    const Element *each = list ? element_child(list, NULL, item->element) : NULL;
    for (; items && each; each = element_child(list, each, item->element)) {
        char *grown = reserve(items, &capacity, *count + 1, item_size, error);
        if (grown) items = grown;
        if (!grown || !section_read(item, items + item_size * (*count)++, tree, each, error)) {
            free(items);
            return NULL;
        }
    }
    return items;
}

// Green Bank's pointings repeat times. At an end, that would leave no slope to extrapolate by.
static void trim_pointings(Header *header) {
    Pointing *pointings = header->pointings;
    size_t first = 0, end = header->pointing_count;
    while (first + 1 < end && pointings[first].julian_date == pointings[first + 1].julian_date) first++;
    while (first + 1 < end && pointings[end - 1].julian_date == pointings[end - 2].julian_date) end--;
    memmove(pointings, pointings + first, (end - first) * sizeof *pointings);
    header->pointing_count = end - first;
}

// Without pointings, the telescope moved evenly from the stated start to the stated end, or else stood still.
static bool complete_pointings(const Tree *tree, const Element *data_desc, Header *header, Error *error) {
    Pointing *pointings = header->pointings;
    if (header->pointing_count >= 2) return true;
    if (header->pointing_count == 1 && !element_child(data_desc, NULL, "start_ra"))
        pointings[1] = pointings[0];
    else if (!section_read(&FIRST_POINTING, &pointings[0], tree, data_desc, error) ||
             !section_read(&LAST_POINTING, &pointings[1], tree, data_desc, error))
        return FAIL_IN(error, "<coords> holds no pointings");
    pointings[0].julian_date = header->start_julian_date;
    pointings[1].julian_date = header->start_julian_date + header_duration(header) / SECONDS_PER_DAY;
    header->pointing_count = 2;
    return true;
}

static bool read_observation(const Tree *tree, Header *header, Error *error) {
    const Element *data_desc, *other;
    if (!read_section(tree, &DATA_DESC, header, &data_desc, error) ||
        !read_section(tree, &RECEIVER_CFG, header, &other, error) ||
        !read_section(tree, &SUBBAND_DESC, header, &other, error))
        return false;
    header->pointings =
        read_list(tree, data_desc, "coords", &COORDINATE, sizeof(Pointing), &header->pointing_count, error);
    if (!header->pointings) return false;
    trim_pointings(header);
    return complete_pointings(tree, data_desc, header, error);
}

static bool read_splitter(const Tree *tree, Header *header, Error *error) {
    const Element *splitter, *data_type;
    if (!read_section(tree, &SPLITTER_CFG, header, &splitter, error) ||
        !tree_only_child(tree, splitter, "data_type", &data_type, error))
        return false;
    if (header->bits_per_sample == 0) header->bits_per_sample = 2;
    if (!data_type) return true;
    char type[40];
    markup_plain_text(data_type->content, type, sizeof type);
    return strcmp(type, "encoded") == 0 || FAIL_AT(error, tree->markup, data_type->tag.start,
                                                   "<data_type> is \"%s\"; only \"encoded\" is known", type);
}

static bool read_settings(const Tree *tree, Header *header, Error *error) {
    const Element *analysis;
    if (!read_section(tree, &ANALYSIS_CFG, header, &analysis, error)) return false;
    Settings *settings = &header->settings;
    if (settings->autocorr_thresh > 0 && !element_child(analysis, NULL, "autocorr_fftlen"))
        return FAIL_AT(error, tree->markup, analysis->tag.start,
                       "<analysis_cfg> has <autocorr_thresh> but no <autocorr_fftlen>");
    settings->chirps = read_list(tree, analysis, "chirps", &CHIRP_PARAMETER, sizeof(ChirpRange),
                                 &settings->chirp_count, error);
    return settings->chirps != NULL;
}

// What starsift adds to SETI@home's header.
static bool read_additions(const Tree *tree, Header *header, Error *error) {
    const Element *root = tree->elements, *tracks;
    header->has_checksum = element_child(root, NULL, CHECKSUM.name) != NULL;
    return (!header->has_checksum || field_read(&CHECKSUM, header, tree, root, error)) &&
           tree_only_child(tree, root, TRACK_CFG.element, &tracks, error) &&
           (!tracks || section_read(&TRACK_CFG, header, tree, tracks, error)) &&
           origin_read(tree, &header->origin, error);
}

static bool read_fields(const Tree *tree, Header *header, Error *error) {
    const Element *name = element_child(tree->elements, NULL, "name");
    if (name) markup_plain_text(name->content, header->name, sizeof header->name);
    text_sanitize(header->name);
    return read_observation(tree, header, error) && read_splitter(tree, header, error) &&
           read_settings(tree, header, error) && read_additions(tree, header, error);
}

bool header_read(Markup *markup, const Tag *opening, Header *header, Error *error) {
    *header = (Header){0};
    Tree tree = {0};
    bool done = tree_read(&tree, markup, opening, error) && read_fields(&tree, header, error) &&
                header_check(header, error) && header_text_from_tree(&tree, &header->text, error);
    tree_free(&tree);
    if (!done) header_free(header);
    return done;
}
