// Tells gaps from the faults of time stamps.
#pragma once

#include "recordings/recording.h"

// Gives each capture the frequency and time that it leaves unsaid, and joins those that merely carry on.
// The first needs both, and every one its rate.
void join_captures(Recording *recording);
