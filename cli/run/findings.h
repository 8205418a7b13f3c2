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

// On standard error: an overflow, and a screen's faults.
void print_warnings(const Task *task);
