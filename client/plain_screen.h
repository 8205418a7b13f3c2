// The screen that defines the others: the judge's own arithmetic at every place, with no pruning.
#pragma once

#include "client/screen.h"

Screen *plain_screen_create(Error *error);
