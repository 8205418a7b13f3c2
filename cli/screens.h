// The flags that choose screens and limit a search, which several commands share.
#pragma once

#include "cli/command.h"
#include "engine/screens.h"
#include "workunits/limits.h"

// The rows of a command's table for a ScreenChoice at offset `at` of its struct.
// clang-format off
#define SCREEN_OPTIONS(at) \
    {"backend", 0, OPTION_CHOICE, (at) + offsetof(ScreenChoice, backend), BACKEND_NAMES, \
     .help = "where to search; auto takes the first of these that has a usable GPU, or else the CPU"}, \
    {"device", 0, OPTION_TEXT, (at) + offsetof(ScreenChoice, devices), "N|all|N,N...", \
     .help = "which GPUs to use, as 'starsift devices' numbers them (default: the first usable one)"}, \
    {"threads", 0, OPTION_INTEGER, (at) + offsetof(ScreenChoice, threads), "N", \
     "how many threads to compute with (default: one for each core)", 1, MAX_THREADS}, \
    {"cpu-level", 0, OPTION_TEXT, (at) + offsetof(ScreenChoice, cpu_level), "LEVEL", \
     .help = "the instruction set for a search on the CPU (default: the best that it has)"}, \
    {"portable", 0, OPTION_FLAG, (at) + offsetof(ScreenChoice, portable), NULL, \
     .help = "on a GPU, keep to the kernels that every supported card runs"}

// The row for a long at offset `at`, which is 0 for the workunit's own limit.
#define MAX_SIGNALS_OPTION(at) \
    {"max-signals", 0, OPTION_INTEGER, (at), "N", \
     "stop a search at this many signals (default: the workunit's limit, usually 30)", 1, MAX_SIGNALS}
// clang-format on
