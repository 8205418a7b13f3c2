// An Origin as a header holds it. Other programs pass over the element, as they do any that they do not know.
#pragma once

#include <stdio.h>

#include "workunits/field.h"
#include "workunits/origin.h"

// The numbers, and the two elements that are text.
extern const Section ORIGIN;
void origin_print_names(FILE *stream, const Origin *origin);

// The tree is a header's. Without the element, the origin is left as it is.
bool origin_read(const Tree *tree, Origin *origin, Error *error);
