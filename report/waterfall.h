#pragma once

#include <stdio.h>

#include "client/prepared.h"

// Prints a picture of the whole workunit as JSON: frequency across, time down, with no drift taken out.
bool waterfall_print(FILE *stream, const Prepared *prepared, Error *error);
