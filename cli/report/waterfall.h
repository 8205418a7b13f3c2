#pragma once

#include <stdio.h>

#include "client/scene.h"

// Prints a picture of the whole workunit as JSON: frequency across, time down, with no drift taken out.
bool waterfall_print(FILE *stream, const Scene *scene, Error *error);
