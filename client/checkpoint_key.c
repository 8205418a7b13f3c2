// The order of the values here is part of the checkpoint's format.
#include "base/memory.h"
#include "client/checkpoint.h"
#include "client/codec.h"

static void add(Codec *sum, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = values[i] + 0.0; // -0 means what 0 does
        codec_double(sum, &value);
    }
}

#define ADD(sum, ...) add(sum, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static void add_observation(Codec *sum, const Header *header) {
    ADD(sum, header->sample_count, header->bits_per_sample, header->ifft_len);
    ADD(sum, header->sample_rate, header->center_hz, header->base_hz, header->start_julian_date);
    ADD(sum, header->angle_range, header->beam_width, header->receiver_mhz, header->pointing_count);
    for (size_t i = 0; i < header->pointing_count; i++)
        ADD(sum, header->pointings[i].julian_date, header->pointings[i].ra_hours,
            header->pointings[i].dec_degrees);
}

// All but max_signals, for which the key has the cap in force.
static void add_settings(Codec *sum, const Settings *set) {
    ADD(sum, set->spike_thresh, set->spikes_per_spectrum);
    ADD(sum, set->autocorr_thresh, set->autocorr_per_spectrum, set->autocorr_fftlen);
    ADD(sum, set->gauss_null_chi_sq_thresh, set->gauss_chi_sq_thresh, set->gauss_power_thresh);
    ADD(sum, set->gauss_peak_power_thresh, set->gauss_pot_length);
    ADD(sum, set->pulse_thresh, set->pulse_display_thresh, set->pulse_beams);
    ADD(sum, set->pulse_max, set->pulse_min, set->pulse_fft_max, set->pulse_pot_length);
    ADD(sum, set->triplet_thresh, set->triplet_max, set->triplet_min);
    ADD(sum, set->pot_overlap_factor, set->pot_t_offset, set->pot_min_slew, set->pot_max_slew);
    ADD(sum, set->chirp_resolution, set->analysis_fft_lengths);
    ADD(sum, set->bsmooth_boxcar_length, set->bsmooth_chunk_size, set->chirp_count);
    for (size_t i = 0; i < set->chirp_count; i++)
        ADD(sum, set->chirps[i].chirp_limit, set->chirps[i].fft_len_flags);
}

static void add_tracks(Codec *sum, const Header *header) {
    const TrackSettings *set = &header->settings.tracks;
    ADD(sum, set->coherence, set->drift_limit, set->odds, set->most, set->samples);
    ADD(sum, header->origin.low_hz, header->origin.high_hz);
    for (size_t i = 0; i < header->origin.notch_count; i++)
        ADD(sum, header->origin.notches[i].low_hz, header->origin.notches[i].high_hz);
}

CheckpointKey checkpoint_key(const Workunit *workunit, const Plan *plan, uint32_t max_signals) {
    const Header *header = &workunit->header;
    Codec settings = {0};
    add_observation(&settings, header);
    add_settings(&settings, &header->settings);
    if (settings_ask_for_tracks(&header->settings)) add_tracks(&settings, header);
    return (CheckpointKey){
        .samples_crc = workunit_checksum(workunit),
        .settings_crc = settings.crc,
        .max_signals = header_signal_cap(header, max_signals),
        .pair_count = (uint32_t)plan->pair_count,
        .tracks = plan->tracks,
    };
}
