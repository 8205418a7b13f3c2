// The formats that are read, one file for each. A new one costs that file and a row in readers.c.
#pragma once

#include <stdio.h>

#include "recordings/recording.h"

// The user's word, which beats the file's. NULL or NaN where there is none.
typedef struct {
    const char *datatype;
    double sample_rate, frequency_hz, start_julian_date; // of the first capture; the others move with it
    ObservingLog observation;
} RecordingFlags;

RecordingFlags recording_no_flags(void);

enum { PEEK_SIZE = 8192 };

// The first bytes of a file, which tell its format.
typedef struct {
    const char *path;
    uint64_t size;                // UNTIL_THE_END for a pipe
    uint8_t start[PEEK_SIZE + 1]; // then zeros
} Peek;

// Errors name the file.
bool peek_at(const char *path, Peek *peek, Error *error);

// Fields that a file has but that cannot be read. Each is an error unless a flag stands in for it.
typedef struct {
    Error rate, frequency, start;
} Unreadable;

// What a reader is given. The recording has its name, and the files that the user gave for it.
typedef struct {
    const Peek *peek; // of the first
    const RecordingFlags *flags;
    Recording *recording;
    Unreadable unreadable;
} Reading;

typedef struct {
    const char *kind;
    bool (*recognises)(const Peek *peek);
    // Fills in the recording, with one capture at least. Errors need not name the first file.
    bool (*read)(Reading *reading, Error *error);
    // If a recording may come in several files: prints what they have in common, and others do not.
    void (*print_series)(const Peek *peek, FILE *stream);
    bool fixes_datatype; // so that --format has no say
} Reader;

extern const Reader SIGMF_PAIR_READER, SIGMF_ARCHIVE_READER, WAV_READER, GUPPI_READER, DADA_READER,
    VDIF_READER;

// NULL for raw samples.
const Reader *reader_for(const Peek *peek);

// The compressor that made these bytes, or NULL.
const char *compression_of(const Peek *peek);

// A pipe is taken as raw samples, so refuses one that begins as something else does.
bool check_piped_bytes(const uint8_t *bytes, size_t size, Error *error);

// The start of a recording that has none: the beginning of the year 2000.
#define UNKNOWN_START 2451544.5

// The paths are the files of one recording; "-" is standard input. Asks for whatever it does not tell, so
// on success every capture has its rate, frequency and time. Errors name the file. Free the recording even
// after a failure.
bool recording_open(const char *const *paths, size_t count, const RecordingFlags *flags, Recording *recording,
                    Error *error);
