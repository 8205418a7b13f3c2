// The parts of the BOINC API that only C++ can reach.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// What a client gives a task.
typedef struct {
    int device;        // negative if none
    int opencl_device; // the same as OpenCL counts its maker's, or negative
    char gpu_type[64]; // its maker, if the client knows
    double cpus;       // may be a fraction
    int client_pid;    // 0 from a very old client
    char project_folder[256];
} Assignment;

Assignment shim_assignment(void);

// Ends the process, unless the slot cannot be written to. The client starts the task again later.
void shim_temporary_exit(int seconds, const char *reason);

// Ends the process and fails the task.
void shim_fail(int status, const char *reason);

#ifdef __cplusplus
}
#endif
