// The header as our files repeat it.
#pragma once

#include "workunits/tree.h"

// One element a line, with all text escaped. Comments, stray text and whatever a careless reader could take
// for a signal are left out, so the text is the same however the file was saved. Release it with free().
bool header_text_from_tree(const Tree *tree, char **text, Error *error);
