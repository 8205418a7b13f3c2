// A driver that compiles the kernels wrongly may only miss signals, which no check during a search can see.
// So before its first workunit a device screens a small one whose every signal the judge has found.
#pragma once

#include "client/screen.h"

typedef struct SelfTest SelfTest;

// Makes the workunit and finds its signals.
SelfTest *self_test_create(Error *error);
void self_test_destroy(SelfTest *test);

typedef enum {
    SELF_TEST_WHOLE, // every kind of signal, and the sums of a track search
    SELF_TEST_FOLDS, // only the pair with the deepest folds
} SelfTestPart;

// Fails, with ERROR_DEVICE, if the screen misses a signal or gives one a wrong value.
bool self_test_run(SelfTest *test, Screen *screen, SelfTestPart part, Error *error);
