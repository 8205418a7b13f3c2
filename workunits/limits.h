// Past these, a file is refused.
#pragma once

enum {
    MIN_SAMPLES = 1 << 15,
    MAX_SAMPLES = 1 << 24,
    MIN_FFT_LENGTH = 8,
    MAX_PAIRS = 20000000,
    MAX_HEADER_BYTES = 1 << 20,
    MAX_FILE_BYTES = 128 << 20, // after decompression
    MAX_SIGNALS = 100000,
    MAX_TRACKS = 4096,
    MIN_TRACK_SAMPLES = 1 << 13,
    MAX_CHIRP_RANGES = 32,
    MAX_PEAKS_PER_SPECTRUM = 1024, // bounds spikes_per_spectrum and autocorr_per_spectrum
    MAX_PROFILE_LENGTH = 512,      // bounds gauss_pot_length and pulse_pot_length
};

#define HIGHEST_HZ 1e15
