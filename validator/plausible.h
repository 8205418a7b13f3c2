// What can be said against a result without its workunit, in microseconds.
#pragma once

#include "validator/result_file.h"

// Whether it is whole, and a search under its own header can have produced it. If not, `why` says so.
bool result_is_plausible(const ResultFile *file, Error *why);
