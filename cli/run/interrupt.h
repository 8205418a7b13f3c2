// SIGINT and SIGTERM. While every thread holds them back they stay pending, which serves as the flag that a
// search must save its state and stop: no handler is needed.
#pragma once

#include <signal.h>
#include <stdbool.h>

// For this thread and those that it starts. Returns the mask as it was.
sigset_t interrupts_hold(void);

bool interrupt_is_pending(void);
