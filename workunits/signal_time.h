// Where in its workunit a signal lies.
#pragma once

#include "workunits/header.h"
#include "workunits/signal.h"

// From the first sample to the signal's stated time.
double signal_seconds(const Header *header, const Signal *signal);

// The seconds of samples, centred on its time, that a detection rests on.
double signal_time_watched(const Header *header, const Signal *signal);
