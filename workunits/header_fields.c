#include "workunits/header_fields.h"

#include "workunits/header.h"
#include "workunits/limits.h"

// Wide enough for any observation, and narrow enough that no product of them leaves a float's range.
#define SMALL 1e-6
#define LARGE 1e9
#define LAST_JULIAN_DATE 5373484

#define NEEDED(name, owner, member, type, least, most)                                                       \
    { name, offsetof(owner, member), type, least, most, false }
#define SETTING(name, type, least, most) NEEDED(#name, Header, settings.name, type, least, most)
#define OPTIONAL_SETTING(name, type, most)                                                                   \
    { #name, offsetof(Header, settings.name), type, 0, most, true }
#define RA(name) NEEDED(name, Pointing, ra_hours, FIELD_REAL, -24, 48)
#define DEC(name) NEEDED(name, Pointing, dec_degrees, FIELD_REAL, -90, 90)

static const Field data_desc[] = {
    NEEDED("true_angle_range", Header, angle_range, FIELD_REAL, 0, 1e4),
    NEEDED("time_recorded_jd", Header, start_julian_date, FIELD_REAL, 0, LAST_JULIAN_DATE),
    NEEDED("nsamples", Header, sample_count, FIELD_POWER_OF_TWO, MIN_SAMPLES, MAX_SAMPLES),
    {0},
};

static const Field receiver_cfg[] = {
    NEEDED("beam_width", Header, beam_width, FIELD_REAL, SMALL, 360),
    NEEDED("center_freq", Header, receiver_mhz, FIELD_REAL, SMALL, LARGE),
    {0},
};

static const Field splitter_cfg[] = {
    NEEDED("ifft_len", Header, ifft_len, FIELD_WHOLE, 1, MAX_SAMPLES),
    {"wu_bits_per_sample", offsetof(Header, bits_per_sample), FIELD_POWER_OF_TWO, 0, 16, true},
    {0},
};

static const Field analysis_cfg[] = {
    SETTING(spike_thresh, FIELD_REAL, SMALL, LARGE),
    SETTING(spikes_per_spectrum, FIELD_WHOLE, 1, MAX_PEAKS_PER_SPECTRUM),
    OPTIONAL_SETTING(autocorr_thresh, FIELD_REAL, LARGE),
    OPTIONAL_SETTING(autocorr_per_spectrum, FIELD_WHOLE, MAX_PEAKS_PER_SPECTRUM),
    OPTIONAL_SETTING(autocorr_fftlen, FIELD_POWER_OF_TWO, MAX_SAMPLES),
    OPTIONAL_SETTING(gauss_null_chi_sq_thresh, FIELD_REAL, LARGE),
    SETTING(gauss_chi_sq_thresh, FIELD_REAL, SMALL, LARGE),
    SETTING(gauss_power_thresh, FIELD_REAL, SMALL, LARGE),
    SETTING(gauss_peak_power_thresh, FIELD_REAL, SMALL, LARGE),
    SETTING(gauss_pot_length, FIELD_POWER_OF_TWO, 8, MAX_PROFILE_LENGTH),
    SETTING(pulse_thresh, FIELD_REAL, 1, LARGE),
    SETTING(pulse_display_thresh, FIELD_REAL, 0, 1),
    SETTING(pulse_max, FIELD_WHOLE, 8, UINT32_MAX),
    SETTING(pulse_min, FIELD_WHOLE, 8, UINT32_MAX), // a shorter segment folds to no points
    SETTING(pulse_fft_max, FIELD_WHOLE, 0, UINT32_MAX),
    SETTING(pulse_pot_length, FIELD_WHOLE, 0, MAX_PROFILE_LENGTH),
    SETTING(triplet_thresh, FIELD_REAL, 1, LARGE), // below the mean, nearly every point is hot
    SETTING(triplet_max, FIELD_WHOLE, 5, UINT32_MAX),
    SETTING(triplet_min, FIELD_WHOLE, 5, UINT32_MAX), // three hot points and two cold ones
    SETTING(pot_overlap_factor, FIELD_REAL, 0, 0.9),
    SETTING(pot_t_offset, FIELD_REAL, 1, MAX_PROFILE_LENGTH), // below 1, a fit would leave its profile
    SETTING(pot_min_slew, FIELD_REAL, 1e-9, LARGE),
    SETTING(pot_max_slew, FIELD_REAL, 0, LARGE),
    SETTING(chirp_resolution, FIELD_REAL, SMALL, LARGE),
    SETTING(analysis_fft_lengths, FIELD_WHOLE, 0, UINT32_MAX), // 0 leaves only the tracks
    SETTING(bsmooth_boxcar_length, FIELD_WHOLE, 1, MAX_SAMPLES),
    SETTING(bsmooth_chunk_size, FIELD_POWER_OF_TWO, MIN_FFT_LENGTH, MAX_SAMPLES),
    SETTING(pulse_beams, FIELD_REAL, 0.01, 1000),
    SETTING(max_signals, FIELD_WHOLE, 1, MAX_SIGNALS),
    {0},
};

static const Field subband_desc[] = {
    NEEDED("center", Header, center_hz, FIELD_REAL, 1, HIGHEST_HZ),
    NEEDED("base", Header, base_hz, FIELD_REAL, -HIGHEST_HZ, HIGHEST_HZ),
    NEEDED("sample_rate", Header, sample_rate, FIELD_REAL, 1, LARGE),
    {0},
};

#define TRACK_SETTING(name, type, least, most)                                                               \
    NEEDED("track_" #name, Header, settings.tracks.name, type, least, most)

static const Field track_cfg[] = {
    TRACK_SETTING(coherence, FIELD_REAL, SMALL, LARGE),  TRACK_SETTING(drift_limit, FIELD_REAL, 0, LARGE),
    TRACK_SETTING(odds, FIELD_REAL, 1e-30, 100),         TRACK_SETTING(most, FIELD_WHOLE, 1, MAX_TRACKS),
    TRACK_SETTING(samples, FIELD_WHOLE, 0, MAX_SAMPLES), {0},
};

static const Field chirp_parameter[] = {
    NEEDED("chirp_limit", ChirpRange, chirp_limit, FIELD_REAL, 0, LARGE),
    NEEDED("fft_len_flags", ChirpRange, fft_len_flags, FIELD_WHOLE, 0, UINT32_MAX),
    {0},
};

static const Field coordinate[] = {
    NEEDED("time", Pointing, julian_date, FIELD_REAL, 0, LAST_JULIAN_DATE + 1000),
    RA("ra"),
    DEC("dec"),
    {0},
};

static const Field first_pointing[] = {RA("start_ra"), DEC("start_dec"), {0}};
static const Field last_pointing[] = {RA("end_ra"), DEC("end_dec"), {0}};

const Section DATA_DESC = {"data_desc", data_desc};
const Section RECEIVER_CFG = {"receiver_cfg", receiver_cfg};
const Section SPLITTER_CFG = {"splitter_cfg", splitter_cfg};
const Section ANALYSIS_CFG = {"analysis_cfg", analysis_cfg};
const Section SUBBAND_DESC = {"subband_desc", subband_desc};
const Section TRACK_CFG = {"track_cfg", track_cfg};
const Field CHECKSUM = NEEDED("samples_crc32", Header, checksum, FIELD_WHOLE, 0, UINT32_MAX);
const Section CHIRP_PARAMETER = {"chirp_parameter_t", chirp_parameter};
const Section COORDINATE = {"coordinate_t", coordinate};
const Section FIRST_POINTING = {"data_desc", first_pointing};
const Section LAST_POINTING = {"data_desc", last_pointing};
