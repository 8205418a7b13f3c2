// Chooses and opens screens as a command line asks.
#pragma once

#include "cli/command.h"
#include "client/screen.h"

enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU };
enum { MAX_SCREENS = 64, MAX_THREADS = 1024 };

// All zeros takes the first usable GPU, or else every core.
typedef struct {
    int backend;
    const char *devices; // "all", or numbers with commas between. The CPU is device 0 of its back end.
    long threads;
    const char *cpu_level;
    bool portable;
} ScreenChoice;

// The rows of a command's table for a ScreenChoice at offset `at` of its struct.
// clang-format off
#define SCREEN_OPTIONS(at) \
    {"backend", 0, OPTION_CHOICE, (at) + offsetof(ScreenChoice, backend), "auto|cuda|cpu", \
     .help = "where to search; auto takes a usable GPU, or else the CPU"}, \
    {"device", 0, OPTION_TEXT, (at) + offsetof(ScreenChoice, devices), "N|all|N,N...", \
     .help = "which GPUs to use; a list may name one twice (default: the first usable one)"}, \
    {"threads", 0, OPTION_INTEGER, (at) + offsetof(ScreenChoice, threads), "N", \
     "threads for a search on the CPU (default: one for each core)", 1, MAX_THREADS}, \
    {"cpu-level", 0, OPTION_TEXT, (at) + offsetof(ScreenChoice, cpu_level), "LEVEL", \
     .help = "the instruction set for a search on the CPU (default: the best that it has)"}, \
    {"portable", 0, OPTION_FLAG, (at) + offsetof(ScreenChoice, portable), NULL, \
     .help = "on a GPU, keep to the kernels that every supported card runs"}
// clang-format on

typedef struct {
    Screen *items[MAX_SCREENS];
    size_t count;
    bool fell_back; // to the CPU, for this reason:
    Error why_no_gpu;
} Screens;

// Finds mistakes in the choice without starting CUDA.
bool screen_choice_check(const ScreenChoice *choice, Error *error);

// Opens one screen for each device chosen, but no more than `most`. Starting CUDA takes a while.
bool screens_open(const ScreenChoice *choice, size_t most, Screens *screens, Error *error);
void screens_close(Screens *screens);
