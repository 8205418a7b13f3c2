// The flags that say how to read and cut recordings, which `split` and `scan` share.
#pragma once

#include <math.h>

#include "cli/command.h"
#include "engine/shard.h"
#include "recordings/readers.h"
#include "recordings/split_options.h"
#include "workunits/limits.h"

enum { PRESET_FULL, PRESET_QUICK, PRESET_TRACKS };

// A number that was not given is NaN, a count 0 and a choice -1.
typedef struct {
    const char *name;
    const char *format, *rate, *frequency, *start;
    const char *target, *site, *ra, *dec;
    double drift_scan;
    const char *channels, *polarisations;
    bool swap_iq;
    double ppm;
    TextList keep, notches;
    bool keep_dc, notch_steady, keep_level;
    int bits; // the power of two
    long samples;
    int preset;
    bool tracks;
    double max_drift, coherence, spike_threshold;
    TextList settings;

    // Each command has its own way to set these. Zeros are all cores, and all the work.
    long threads;
    Shard shard;
} SplitFlags;

// clang-format off
#define SPLIT_DEFAULTS(its_preset) \
    {.drift_scan = NAN, .bits = -1, .preset = (its_preset), .max_drift = NAN, .coherence = NAN, .spike_threshold = NAN}

#define SPLIT_AT(at, field) ((at) + offsetof(SplitFlags, field))

// The rows of a command's table for a SplitFlags at offset `at` of its struct.
#define SPLIT_OPTIONS(at) \
    {"name", 0, OPTION_TEXT, SPLIT_AT(at, name), "NAME", \
     .help = "how the workunits' names begin (default: as the recording's)"}, \
    {"format", 0, OPTION_TEXT, SPLIT_AT(at, format), "TYPE", \
     .help = "of raw samples: cu8, ci8, ci16, cf32 or any SigMF datatype"}, \
    {"rate", 0, OPTION_TEXT, SPLIT_AT(at, rate), "HZ", \
     .help = "samples a second, such as 2400000, 2.4M or 48ksps"}, \
    {"frequency", 0, OPTION_TEXT, SPLIT_AT(at, frequency), "HZ", \
     .help = "the centre of the band; for real samples, its lower edge"}, \
    {"start", 0, OPTION_TEXT, SPLIT_AT(at, start), "UTC", \
     .help = "the time of the first sample, such as 2026-03-01T22:15:00Z"}, \
    {"target", 0, OPTION_TEXT, SPLIT_AT(at, target), "NAME", .help = "what was observed"}, \
    {"site", 0, OPTION_TEXT, SPLIT_AT(at, site), "LAT,LON,METRES", \
     .help = "where the telescope stands, in degrees north and east"}, \
    {"ra", 0, OPTION_TEXT, SPLIT_AT(at, ra), "HOURS", \
     .help = "the right ascension (J2000) pointed at, such as 17.761 or 17:45:40"}, \
    {"dec", 0, OPTION_TEXT, SPLIT_AT(at, dec), "DEGREES", \
     .help = "the declination pointed at, such as -29.008 or -29d00m28s"}, \
    {"drift-scan", 0, OPTION_NUMBER, SPLIT_AT(at, drift_scan), "DEGREES", \
     "the sky drifted through a beam of this width (default: a fixed stare)", 0.01, 360}, \
    {"channel", 0, OPTION_TEXT, SPLIT_AT(at, channels), "N,N-N...", \
     .help = "which channels, counted from 0, or 'all' (default: all of a telescope's, else the first)"}, \
    {"polarisation", 0, OPTION_TEXT, SPLIT_AT(at, polarisations), "NAME,...", \
     .help = "which polarisations or VDIF threads, by name or counted from 0 (default: all)"}, \
    {"swap-iq", 0, OPTION_FLAG, SPLIT_AT(at, swap_iq), NULL, \
     .help = "I and Q are swapped, so the spectrum is upside down"}, \
    {"ppm", 0, OPTION_NUMBER, SPLIT_AT(at, ppm), "PPM", \
     "the tuner's error: positive if signals show below their true frequency", -1000, 1000}, \
    {"keep", 0, OPTION_LIST, SPLIT_AT(at, keep), "LOW:HIGH", \
     .help = "search only these frequencies; may be repeated"}, \
    {"notch", 0, OPTION_LIST, SPLIT_AT(at, notches), "HZ|LOW:HIGH", \
     .help = "remove a spur or a range; may be repeated"}, \
    {"notch-steady", 0, OPTION_FLAG, SPLIT_AT(at, notch_steady), NULL, \
     .help = "find the lines that do not drift, and notch them"}, \
    {"keep-dc", 0, OPTION_FLAG, SPLIT_AT(at, keep_dc), NULL, \
     .help = "turn off the DC removal at the centre of each channel"}, \
    {"keep-level", 0, OPTION_FLAG, SPLIT_AT(at, keep_level), NULL, \
     .help = "do not level the noise in time, which also flattens slow broadband pulses"}, \
    {"bits", 0, OPTION_CHOICE, SPLIT_AT(at, bits), "1|2|4|8", \
     .help = "bits for each of I and Q (default: 2, or with tracks 8)"}, \
    {"samples", 0, OPTION_INTEGER, SPLIT_AT(at, samples), "N", \
     "the most in a workunit, a power of two (default: 1048576, or with tracks what the scan needs)", \
     MIN_SAMPLES, MAX_SAMPLES}, \
    {"preset", 0, OPTION_CHOICE, SPLIT_AT(at, preset), "full|quick|tracks", \
     .help = "SETI@home's five searches to 100 Hz/s; those to 10 Hz/s in coarser steps, for a fortieth of " \
             "the work; or only the search for faint lasting tones, to 4 Hz/s"}, \
    {"tracks", 0, OPTION_FLAG, SPLIT_AT(at, tracks), NULL, \
     .help = "search for faint lasting tones beside the five searches"}, \
    {"max-drift", 0, OPTION_NUMBER, SPLIT_AT(at, max_drift), "HZ/S", \
     "the fastest drift to search, either way (default: the preset's, and 4 for tracks)", 0, 1e6}, \
    {"coherence", 0, OPTION_NUMBER, SPLIT_AT(at, coherence), "SECONDS", \
     "the length of the track search's spectra: longer is more sensitive, if the tone is steady", 0.01, 1000}, \
    {"spike-threshold", 0, OPTION_NUMBER, SPLIT_AT(at, spike_threshold), "POWER", \
     "in units of the mean noise power (default: 24)", 1, 1e9}, \
    {"set", 0, OPTION_LIST, SPLIT_AT(at, settings), "NAME=VALUE", \
     .help = "another threshold or setting, such as pulse_thresh=22 or max_signals=100; may be repeated"}
// clang-format on

// Finds the mistakes that do not depend on the recording.
bool split_flags_check(const SplitFlags *flags, Error *error);

bool split_flags_for_reading(const SplitFlags *flags, RecordingFlags *read, Error *error);

// The options point to the model's settings. Free both even after a failure.
bool split_flags_for_cutting(const SplitFlags *flags, SplitOptions *options, Header *model, Error *error);
void split_options_free(SplitOptions *options);

// Chooses the channels and feeds, and refuses what the recording does not have.
bool split_flags_suit(const SplitFlags *flags, const Recording *recording, SplitOptions *options,
                      Error *error);
