// A <workunit_header>: what was observed, and how to search it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "workunits/origin.h"

typedef struct {
    double julian_date, ra_hours, dec_degrees;
} Pointing;

typedef struct {
    double chirp_limit;     // Hz/s
    uint32_t fft_len_flags; // the sum of the FFT lengths that it applies to
} ChirpRange;

// <track_cfg>, whose names in the file begin with "track_". All zeros asks for no track search.
typedef struct {
    double coherence;   // seconds in a spectrum; the search takes the nearest that suits the workunit
    double drift_limit; // Hz/s
    double odds;        // a track is reported if noise gives fewer as strong than this in one workunit
    uint32_t most;      // past this many, the strongest are kept
    uint32_t samples;   // how many are searched, if the rest only fill the workunit; else 0
} TrackSettings;

// <analysis_cfg>, under the names that the file uses.
typedef struct {
    double spike_thresh;
    uint32_t spikes_per_spectrum;
    double autocorr_thresh;
    uint32_t autocorr_per_spectrum, autocorr_fftlen;
    double gauss_null_chi_sq_thresh, gauss_chi_sq_thresh, gauss_power_thresh, gauss_peak_power_thresh;
    uint32_t gauss_pot_length;
    double pulse_thresh, pulse_display_thresh, pulse_beams;
    uint32_t pulse_max, pulse_min, pulse_fft_max, pulse_pot_length;
    double triplet_thresh;
    uint32_t triplet_max, triplet_min;
    double pot_overlap_factor, pot_t_offset, pot_min_slew, pot_max_slew;
    double chirp_resolution;
    uint32_t analysis_fft_lengths, bsmooth_boxcar_length, bsmooth_chunk_size;
    ChirpRange *chirps;
    size_t chirp_count;
    uint32_t max_signals; // of the five kinds; tracks do not count
    TrackSettings tracks;
} Settings;

typedef struct {
    char name[256]; // UTF-8 without control codes
    uint32_t sample_count;
    uint32_t bits_per_sample; // of one complex sample: 2, 4, 8 or 16
    uint32_t ifft_len;
    double sample_rate, center_hz, base_hz; // of the subband
    double start_julian_date;
    double angle_range;              // degrees of sky swept
    double beam_width, receiver_mhz; // the beam's width in degrees, and the frequency at which it holds
    Pointing *pointings; // in order of time; points may share a time, but not the first two or the last two
    size_t pointing_count;
    Settings settings;
    Origin origin;
    bool has_checksum; // SETI@home's workunits have none
    uint32_t checksum; // the CRC-32 of the packed samples
    char *text;        // the whole element, as a result repeats it
} Header;

// Refuses values that are senseless or past the limits. What passes is safe to plan.
bool header_check(const Header *header, Error *error);

static inline bool settings_ask_for_tracks(const Settings *settings) {
    return settings->tracks.coherence > 0;
}

static inline double header_duration(const Header *header) {
    return header->sample_count / header->sample_rate; // seconds
}

// The beam's width in degrees at the subband's frequency.
static inline double header_beam(const Header *header) {
    return header->beam_width * header->receiver_mhz * 1e6 / header->center_hz;
}

// The subband reaches from here up by its sample rate.
static inline double header_lowest_hz(const Header *header) {
    return header->base_hz - header->sample_rate / (2.0 * header->ifft_len);
}

// Where a search stops: at the user's `cap`, or if that is 0 at the workunit's own.
static inline uint32_t header_signal_cap(const Header *header, uint32_t cap) {
    return cap ? cap : header->settings.max_signals;
}

// Between the header's pointings, or beyond them on a straight line.
Pointing header_pointing_at(const Header *header, double julian_date);

// A signal that drifts out of one side of the subband comes back in at the other.
double wrap_into_band(const Header *header, double frequency);

// The fastest drift that any range gives an FFT length. Negative if the length is not searched.
double settings_drift_limit(const Settings *settings, uint32_t length);

void header_free(Header *header);
