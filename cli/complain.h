#pragma once

#include "base/error.h"

// Prints an error as one line on standard error. For commands that go on past a bad file.
void complain(const Error *error);
