#include "client/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "client/codec.h"

#define MAGIC "starsift checkpoint\n"

enum { MAGIC_BYTES = sizeof MAGIC - 1, CRC_BYTES = 4 };

// The second adds tracks, and is written only for them, so that release 1.0.0 still reads all the others.
enum { FIRST_VERSION = 1, TRACKS_VERSION = 2 };

static uint32_t version_for(CheckpointKey key) {
    return key.tracks.pass_count ? TRACKS_VERSION : FIRST_VERSION;
}

static void move_key(Codec *codec, CheckpointKey *key) {
    codec_u32(codec, &key->samples_crc);
    codec_u32(codec, &key->settings_crc);
    codec_u32(codec, &key->max_signals);
    codec_u32(codec, &key->pair_count);
}

static void move_signal(Codec *codec, Signal *signal) {
    uint32_t kind = signal->kind;
    codec_at_most(codec, &kind, SIGNAL_KINDS - 1);
    signal->kind = kind;
    double *numbers[] = {
        &signal->peak_power, &signal->mean_power,     &signal->time,       &signal->ra,     &signal->decl,
        &signal->freq,       &signal->detection_freq, &signal->chirp_rate, &signal->delay,  &signal->sigma,
        &signal->chisqr,     &signal->null_chisqr,    &signal->max_power,  &signal->period, &signal->snr,
        &signal->thresh};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) codec_double(codec, numbers[i]);
    codec_u32(codec, &signal->fft_len);
    codec_u32(codec, &signal->len_prof);
    codec_at_most(codec, &signal->pot_length, MAX_PROFILE_LENGTH);
    codec_bytes(codec, signal->pot, signal->pot_length);
    if (kind != TRACK) return;
    codec_double(codec, &signal->duration);
    codec_double(codec, &signal->width);
    codec_double(codec, &signal->significance);
}

static void move_seed(Codec *codec, TreeTrack *seed) {
    uint32_t words[] = {(uint32_t)seed->shear, (uint32_t)seed->cell,
                        seed->spectra | (uint32_t)seed->first << 16, seed->slope | (uint32_t)seed->sum << 16};
    for (size_t i = 0; i < COUNT_OF(words); i++) codec_u32(codec, &words[i]);
    *seed = (TreeTrack){(int32_t)words[0],          (int32_t)words[1],  (uint16_t)words[2],
                        (uint16_t)(words[2] >> 16), (uint16_t)words[3], (uint16_t)(words[3] >> 16)};
}

static void move_tracks(Codec *codec, SearchState *state) {
    codec_u32(codec, &state->next_pass);
    codec_u32(codec, &state->result.tracks_left_out);
    codec_u32(codec, &state->seeds.left_out);
    codec_at_most(codec, &state->seeds.count, MOST_SEEDS);
    for (uint32_t i = 0; i < state->seeds.count; i++) move_seed(codec, &state->seeds.items[i]);
}

// All of the state but its reported signals.
static void move_standing(Codec *codec, CheckpointKey key, SearchState *state) {
    if (version_for(key) == TRACKS_VERSION) move_tracks(codec, state);
    codec_u32(codec, &state->next_pair);
    codec_double(codec, &state->progress);
    codec_bool(codec, &state->result.overflow);
    codec_bool(codec, &state->gate_closed);
    codec_bool(codec, &state->gaussian_reported);
    for (int kind = 0; kind < CLASSIC_KINDS; kind++) {
        codec_bool(codec, &state->result.has_best[kind]);
        if (!state->result.has_best[kind]) continue;
        codec_double(codec, &state->best_rank[kind]);
        move_signal(codec, &state->result.best[kind]);
    }
}

// A codec takes its values by address, so it is given copies.
void checkpoint_print(FILE *stream, CheckpointKey key, const SearchState *state) {
    Codec codec = {.output = stream};
    SearchState standing = *state;
    codec_bytes(&codec, (uint8_t[]){MAGIC}, MAGIC_BYTES);
    codec_u32(&codec, &(uint32_t){version_for(key)});
    move_key(&codec, &key);
    move_standing(&codec, key, &standing);
    codec_u32(&codec, &(uint32_t){(uint32_t)state->result.count});
    for (size_t i = 0; i < state->result.count; i++) {
        Signal signal = state->result.signals[i];
        move_signal(&codec, &signal);
    }
    codec_u32(&codec, &(uint32_t){codec.crc});
}

bool checkpoint_save(const char *path, CheckpointKey key, const SearchState *state, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) return false;
    checkpoint_print(file.stream, key, state);
    return output_file_commit(&file, error);
}

// A power cut can leave a file short, empty or full of zeros. That is damage, not some other kind of file.
static bool may_be_checkpoint(const uint8_t *data, size_t size) {
    size_t start = size < MAGIC_BYTES ? size : MAGIC_BYTES;
    return memcmp(data, MAGIC, start) == 0 || memcmp(data, (char[MAGIC_BYTES]){0}, start) == 0;
}

static bool checksum_holds(const uint8_t *data, size_t size) {
    if (size < MAGIC_BYTES + CRC_BYTES) return false;
    uint32_t stated = 0;
    codec_u32(&(Codec){.input = data + size - CRC_BYTES, .unread = CRC_BYTES}, &stated);
    return stated == crc32_z(0, data, size - CRC_BYTES) && memcmp(data, MAGIC, MAGIC_BYTES) == 0;
}

static bool damaged(Error *error) {
    return FAIL(error, ERROR_INPUT, "the checkpoint is damaged");
}

static bool check_heading(Codec *codec, CheckpointKey key, Error *error) {
    uint32_t version = 0;
    CheckpointKey stated = {0};
    codec_u32(codec, &version);
    if (version < FIRST_VERSION || version > TRACKS_VERSION)
        return FAIL(error, ERROR_INPUT, "the checkpoint has format %u, and this program reads %d and %d",
                    version, FIRST_VERSION, TRACKS_VERSION);
    move_key(codec, &stated);
    if (stated.samples_crc != key.samples_crc)
        return FAIL(error, ERROR_INPUT, "the checkpoint belongs to another workunit");
    if (stated.settings_crc != key.settings_crc || stated.pair_count != key.pair_count ||
        version != version_for(key))
        return FAIL(error, ERROR_INPUT, "the checkpoint belongs to another search of these samples");
    if (stated.max_signals != key.max_signals)
        return FAIL(error, ERROR_INPUT, "the checkpoint was made with a cap of %u signals, not %u",
                    stated.max_signals, key.max_signals);
    return true;
}

static bool decode_signals(Codec *codec, Result *result, Error *error) {
    uint32_t count = 0;
    codec_at_most(codec, &count, MAX_SIGNALS + MAX_TRACKS);
    for (uint32_t i = 0; i < count && !codec->failed; i++) {
        Signal signal = {0};
        move_signal(codec, &signal);
        if (!result_append(result, &signal, error)) return false;
    }
    return true;
}

static bool tracks_are_reachable(const SearchState *state, const TrackPlan *plan) {
    for (uint32_t i = 0; i < state->seeds.count; i++)
        if (!tree_track_is_planned(plan, &state->seeds.items[i])) return false;
    if (state->next_pass < plan->pass_count) return state->result.count == 0 && state->next_pair == 0;
    return state->next_pass == plan->pass_count && (plan->pass_count > 0 || state->result.track_count == 0);
}

static bool is_reachable(const SearchState *state, CheckpointKey key) {
    size_t count = result_classic_count(&state->result);
    bool within_cap = state->result.overflow ? count == key.max_signals : count < key.max_signals;
    return within_cap && state->next_pair <= key.pair_count && state->progress >= 0 && state->progress <= 1 &&
           tracks_are_reachable(state, &key.tracks);
}

static bool decode(const uint8_t *data, size_t size, CheckpointKey key, SearchState *state, Error *error) {
    if (!checksum_holds(data, size)) return damaged(error);
    Codec codec = {.input = data + MAGIC_BYTES, .unread = size - MAGIC_BYTES - CRC_BYTES};
    if (!check_heading(&codec, key, error)) return false;
    move_standing(&codec, key, state);
    if (!decode_signals(&codec, &state->result, error)) return false;
    return (!codec.failed && codec.unread == 0 && is_reachable(state, key)) || damaged(error);
}

CheckpointStatus checkpoint_parse(const uint8_t *data, size_t size, CheckpointKey key, SearchState *state,
                                  Error *error) {
    *state = (SearchState){0};
    if (!may_be_checkpoint(data, size)) {
        error_set(error, ERROR_INPUT, "this is not a starsift checkpoint");
        return CHECKPOINT_UNKNOWN;
    }
    if (decode(data, size, key, state, error)) return CHECKPOINT_LOADED;
    result_free(&state->result);
    *state = (SearchState){0};
    return CHECKPOINT_UNUSABLE;
}

CheckpointStatus checkpoint_load(const char *path, CheckpointKey key, SearchState *state, Error *error) {
    *state = (SearchState){0};
    if (access(path, F_OK) != 0 && errno == ENOENT) return CHECKPOINT_ABSENT;
    Bytes bytes;
    if (!input_file_read(path, MAX_FILE_BYTES, &bytes, error)) return CHECKPOINT_UNKNOWN;
    CheckpointStatus status = checkpoint_parse((const uint8_t *)bytes.data, bytes.size, key, state, error);
    free(bytes.data);
    if (status != CHECKPOINT_LOADED) error_prefix(error, "%s", path);
    return status;
}
