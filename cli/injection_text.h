// A signal as the command line of `starsift synth` describes it.
#pragma once

#include "workunits/synth.h"

// Reads "freq=1234.5,drift=0.1" or "default". What is left out comes from injection_default.
bool injection_from_text(InjectionKind kind, const char *text, const Header *header, Injection *injection,
                         Error *error);
