// Signals as a table for people to read.
#pragma once

#include <stdio.h>

#include "workunits/result.h"

// The heading, the signals and then the bests.
void signal_table_print(FILE *stream, const Result *result);

// The same in parts, for one table of many results. The heading and each row end in `last_column`.
void signal_table_print_heading(FILE *stream, const char *last_column);
void signal_table_print_rows(FILE *stream, const Result *result, const char *last_column);
