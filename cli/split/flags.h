// The command line of `starsift split`, and what the splitter makes of it.
#pragma once

#include "cli/command.h"
#include "recordings/open.h"
#include "recordings/split_options.h"

enum { PRESET_FULL, PRESET_QUICK };

// A number that was not given is NaN.
typedef struct {
    const char *output, *name;
    bool dry_run;
    const char *format, *rate, *frequency, *start;
    long channel;
    bool swap_iq;
    double ppm;
    TextList keep, notches;
    bool keep_dc, notch_steady;
    int bits; // the power of two
    long samples;
    double ra, dec, drift_scan;
    int preset;
    double max_drift, spike_threshold;
    TextList settings;
} SplitFlags;

// What `options` points to lives here too.
typedef struct {
    Recording recording;
    SplitOptions options;
    Header model; // for its settings
    char name[200];
} SplitJob;

// Checks the flags and opens the recording. Free the job even after a failure.
bool split_job_open(const SplitFlags *flags, const char *path, SplitJob *job, Error *error);
void split_job_free(SplitJob *job);
