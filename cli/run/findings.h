// What is printed of a search.
#pragma once

#include <stdio.h>

#include "engine/screens.h"
#include "engine/task.h"

// On standard error: the devices, and why there is no GPU among them.
void print_screens(const Screens *screens);

// On standard error: what became of the checkpoint, and a warning if the search will be long.
void print_start(const Task *task, const Screen *screen);

// A line that names the files, and the table of signals.
void print_findings(FILE *stream, const Task *task);

void print_profile(FILE *stream, const Task *task);

// On standard error: any overflow, any wrong numbers from a screen, and a batch's last line.
void print_overflow(const Task *task);
void print_faults(const Task *task);
void print_tally(size_t searched, size_t already_done, size_t failed, double seconds);
