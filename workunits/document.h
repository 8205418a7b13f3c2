// What workunits and results share: the way in, and the way to the header.
#pragma once

#include "base/input_file.h"
#include "workunits/markup.h"
#include "workunits/result.h"
#include "workunits/workunit.h"

typedef enum { DOCUMENT_WORKUNIT, DOCUMENT_RESULT } DocumentKind;

// Which of the two a text claims to be. An error says what else it seems to be.
bool document_identify(const Bytes *text, DocumentKind *kind, Error *error);

// Makes sure of the kind and reads the header. `markup` is left just after it.
bool document_begin(const Bytes *text, DocumentKind kind, Markup *markup, Header *header, Error *error);

// For a caller that has the text already, such as one that takes either kind from standard input.
bool workunit_from_text(const Bytes *text, Workunit *workunit, Error *error);
bool result_from_text(const Bytes *text, Header *header, Result *result, Error *error);
