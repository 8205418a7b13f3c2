// Chooses what to search on. The client's word comes before the command line's.
#pragma once

#include "boinc/flags.h"
#include "boinc/log.h"
#include "boinc/session.h"
#include "client/screen.h"

// Under a client it opens the assigned GPU or fails: any other processor belongs to some other task.
Screen *processor_open(const Session *session, const Flags *flags, Log log, Error *error);
