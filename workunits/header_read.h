// The header, as workunits and results both hold it.
#pragma once

#include "workunits/header.h"
#include "workunits/markup.h"

// Reads on from the <workunit_header> tag to its end, and checks it. On failure there is nothing to free.
bool header_read(Markup *markup, const Tag *opening, Header *header, Error *error);
