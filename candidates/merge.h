// Decides which detections are of one source.
#pragma once

#include "candidates/survey.h"

// Makes the survey's sources, each with its detections and its odds, in no order and with no verdict yet.
bool merge_detections(Survey *survey, Error *error);
