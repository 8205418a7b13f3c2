// Baseline smoothing: flattens the receiver's passband, a chunk of samples at a time.
#pragma once

#include "dsp/sample.h"
#include "workunits/header.h"

bool smooth_baseline(const Header *header, Sample *samples, Error *error);
