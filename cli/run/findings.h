// What is printed of a finished search.
#pragma once

#include <stdio.h>

#include "cli/run/task.h"

// A line that names the files, and the table of signals.
void print_findings(FILE *stream, const Task *task);

void print_profile(FILE *stream, const Task *task, const Screen *screen);

// On standard error: an overflow, and a screen's faults.
void print_warnings(const Task *task, const Screen *screen);
