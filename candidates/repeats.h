// Sources that come again, too far apart for their own paths to join them.
#pragma once

#include "candidates/survey.h"

// A fast tone, such as a satellite's, lights one wide bin after another, and the five kinds see no drift in
// any. Such sources become one, with the drift of their chain.
bool repeats_chain(Survey *survey, Error *error);

// A candidate whose frequency or period recurs all over the sky becomes interference.
bool repeats_reject(Survey *survey, Error *error);

// Candidates at one place and one barycentric frequency, on different days, become one.
bool repeats_join(Survey *survey, Error *error);
