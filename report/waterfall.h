#pragma once

#include "client/prepared.h"
#include "report/json.h"

// Prints a picture of the whole workunit as JSON: frequency across, time down, with no drift taken out.
bool waterfall_print(Json *json, const char *name, const Prepared *prepared, Error *error);
