// The screen on any GPU that provides gpu/device.h.
#pragma once

#include "gpu/device.h"

// Takes the device over, and closes it even on failure. A `memory_budget` of 0 means what is free, up to
// 400 MiB.
Screen *gpu_screen_create(Device *device, size_t memory_budget, Error *error);
