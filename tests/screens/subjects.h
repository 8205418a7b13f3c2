// The screens under test: every CPU level that this processor has, and CUDA's two ways if there is a GPU.
#pragma once

#include "client/screen.h"

enum { MOST_SUBJECTS = 8 };

typedef struct {
    char name[32];
    Screen *screen;
    double tolerance; // of a probed amplitude and of a pair's mean power, which carry no slack of their own
} Subject;

typedef struct {
    Subject items[MOST_SUBJECTS];
    size_t count;
} Subjects;

// STARSIFT_SCREEN, if set, keeps only those whose name holds it. Prints why it fails.
bool subjects_open(Subjects *subjects);
void subjects_close(Subjects *subjects);

// Loads the workunit for one stripe, or fails the test. The output lasts until the next call.
StripeOutput *screen_stripe(Screen *screen, const Prepared *prepared, Stripe stripe);

// Whether the environment variable is unset, or is a part of `name`.
bool is_chosen(const char *variable, const char *name);

// A test whose state is the subjects. It is skipped, with the reason, where there is no GPU.
void test_a_gpu_takes_part(void **state);
