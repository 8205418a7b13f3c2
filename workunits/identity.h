// Whether two headers are one workunit's: the same observation, samples and settings.
#pragma once

#include "workunits/header.h"

// Programs print a header afresh, so it goes by values and not by text. If false, `why` names a difference.
bool same_workunit(const Header *a, const Header *b, Error *why);
