// The benchmark's findings: named tables of rows, gathered as JSON and printed as that or as text.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

// Adds a row, written as for json_pack, to the sheet's table of that name. All its rows have the same keys.
bool sheet_add(json_t *sheet, const char *table, Error *error, const char *format, ...);

void sheet_print_text(json_t *sheet, FILE *stream);
