// What a recording will make: how many workunits, and how long their search will take.
#pragma once

#include "client/screen.h"
#include "recordings/layout.h"

// Of one shard. A pipe has no length to go by, so its figures are for ten minutes.
typedef struct {
    bool is_sound; // else the recording was refused
    uint64_t workunits;
    size_t most_at_once; // the subbands of one channel, whose workunits become whole together
    uint64_t samples;    // of one channel
    ByStage operations;
    double core_seconds;     // that they take on one core, with transforms shared
    double track_seconds[2]; // on one core: with the sums, and with those left to a GPU

    uint64_t payload_bytes, longest_capture;
    size_t short_captures, most_subbands;
    double piped_seconds; // or 0
    bool lengths_differ;
    Grid grid;     // of the capture with the longest workunits,
    Window window; // and the first of them
    Band band;
} Forecast;

// Refuses a recording that would make no workunit, or ones that cannot be searched.
bool forecast_split(const Recording *recording, const SplitOptions *options, Forecast *forecast,
                    Error *error);

void forecast_print(const Forecast *forecast);

// The time that the search of the workunits will take.
double forecast_seconds(const Forecast *forecast, const Screen *screen, size_t threads);

// Roughly the time that the splitting will take, if the disk keeps up.
double forecast_split_seconds(const Forecast *forecast, size_t threads);

// Says that the recording is too short, and how much is needed. Always false.
bool refuse_short_recording(const Recording *recording, const SplitOptions *options, uint64_t longest_capture,
                            Error *error);
