// A number that an element holds and a struct keeps. Tables of these read, check and write the files.
#pragma once

#include <stdio.h>

#include "workunits/tree.h"

typedef enum {
    FIELD_REAL,         // double
    FIELD_WHOLE,        // uint32_t
    FIELD_POWER_OF_TWO, // uint32_t; also 0, if `least` is
} FieldType;

typedef struct {
    const char *name;
    size_t offset;
    FieldType type;
    double least, most;
    bool optional; // absent means 0
} Field;

typedef struct {
    const char *element;
    const Field *fields; // ends with one that has no name
} Section;

double field_get(const Field *field, const void *record);

// Parses, checks and stores.
bool field_set(const Field *field, void *record, const char *text, Error *error);

// The same, from the child of `parent` that has the field's name.
bool field_read(const Field *field, void *record, const Tree *tree, const Element *parent, Error *error);

void field_print(FILE *stream, const Field *field, const void *record);

bool section_read(const Section *section, void *record, const Tree *tree, const Element *element,
                  Error *error);
bool section_check(const Section *section, const void *record, Error *error);

// The fields alone, without the section's own tags.
void section_print(FILE *stream, const Section *section, const void *record);
