// Sorts a stripe's pairs into jobs, in runs that can go through the kernels together.
#pragma once

#include "gpu/pipeline.h"

typedef struct {
    uint32_t first_job, job_count;
    uint8_t log_length;
    bool pulses, fused;
} Run;

typedef struct {
    Job jobs[MAX_STRIPE_PAIRS];
    Run runs[2 * LOG_LENGTHS];
    uint32_t job_count, run_count;
} JobList;

void list_jobs(const Pipeline *pipeline, const Stripe *stripe, JobList *list);
