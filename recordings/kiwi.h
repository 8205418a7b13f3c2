// The GPS time with which a KiwiSDR stamps each data chunk of its WAV files.
#pragma once

#include "recordings/recording.h"

enum { KIWI_STAMP_SIZE = 10 };

typedef struct {
    uint64_t sample;
    double seconds; // into the GPS week
} KiwiStamp;

// All zeros has seen no stamp.
typedef struct {
    KiwiStamp run_first, last; // of the latest stamps that agree with each other
    size_t run_length;
    bool is_set;
    KiwiStamp first_believed, last_believed;
} KiwiClock;

// Begins a new capture where the stamps show that chunks were lost on the way from the receiver.
bool kiwi_take_stamp(KiwiClock *clock, const uint8_t *body, uint64_t sample, Recording *recording,
                     Error *error);

// The stamps do not tell the week, so they can only correct a start that is known roughly.
void kiwi_set_start(const KiwiClock *clock, Recording *recording);
