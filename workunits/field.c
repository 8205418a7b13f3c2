#include "workunits/field.h"

#include <stdint.h>

#include "base/text.h"

double field_get(const Field *field, const void *record) {
    const void *place = (const char *)record + field->offset;
    return field->type == FIELD_REAL ? *(const double *)place : *(const uint32_t *)place;
}

static bool is_lawful(const Field *field, double value) {
    if (!(value >= field->least && value <= field->most)) return false;
    if (field->type == FIELD_REAL) return true;
    uint32_t whole = (uint32_t)value;
    return whole == value && (field->type == FIELD_WHOLE || (whole & (whole - 1)) == 0);
}

static bool check(const Field *field, double value, Error *error) {
    static const char *const nouns[] = {"a number", "a whole number", "a power of two"};
    return is_lawful(field, value) ||
           FAIL(error, ERROR_INPUT, "<%s> is %s, but must be %s within the limits of %.10g to %.10g",
                field->name, number_to_text(value).text, nouns[field->type], field->least, field->most);
}

bool field_set(const Field *field, void *record, const char *text, Error *error) {
    double value;
    if (!text_to_number(text, &value))
        return FAIL(error, ERROR_INPUT, "<%s> is \"%.40s\", which is not a finite number%s", field->name,
                    text, strchr(text, ',') ? "; write a decimal point and no commas" : "");
    if (!check(field, value, error)) return false;
    void *place = (char *)record + field->offset;
    if (field->type == FIELD_REAL)
        *(double *)place = value;
    else
        *(uint32_t *)place = (uint32_t)value;
    return true;
}

bool field_read(const Field *field, void *record, const Tree *tree, const Element *parent, Error *error) {
    const Element *element;
    if (!tree_only_child(tree, parent, field->name, &element, error)) return false;
    if (!element)
        return field->optional || FAIL_AT(error, tree->markup, parent->tag.start, "<%.*s> has no <%s>",
                                          SPAN_QUOTE(parent->tag.name), field->name);
    char text[128];
    if (!markup_plain_text(element->content, text, sizeof text))
        return FAIL_AT(error, tree->markup, element->tag.start, "<%s> is too long for a number", field->name);
    return field_set(field, record, text, error) ||
           FAIL_IN(error, "line %zu", markup_line(tree->markup, element->tag.start));
}

bool section_read(const Section *section, void *record, const Tree *tree, const Element *element,
                  Error *error) {
    for (const Field *field = section->fields; field->name; field++)
        if (!field_read(field, record, tree, element, error)) return false;
    return true;
}

bool section_check(const Section *section, const void *record, Error *error) {
    for (const Field *field = section->fields; field->name; field++)
        if (!check(field, field_get(field, record), error)) return FAIL_IN(error, "<%s>", section->element);
    return true;
}

void field_print(FILE *stream, const Field *field, const void *record) {
    fprintf(stream, "<%s>%s</%s>", field->name, number_to_text(field_get(field, record)).text, field->name);
}

void section_print(FILE *stream, const Section *section, const void *record) {
    for (const Field *field = section->fields; field->name; field++) field_print(stream, field, record);
}
