// JSON as people and their scripts save it.
#pragma once

#include <jansson.h>

#include "base/input_file.h"

// Puts up with comments, trailing commas, Python's NaN and Infinity (which become strings), control codes in
// strings, and Latin-1. Every number is a real. An error gives the line.
json_t *lenient_json_parse(Bytes text, Error *error);
