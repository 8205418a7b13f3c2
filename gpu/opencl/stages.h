// Cuts each stage into launches of the kernels in gpu/opencl/kernels/, sized for the card.
#pragma once

#include "gpu/opencl/opencl_device.h"

// Gives the device its stages, their costs and its usual slice.
void opencl_add_stages(Device *device);
