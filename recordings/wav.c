// I/Q WAV files as radio programs write them, which is often not as the standard asks.
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "recordings/file_name.h"
#include "recordings/kiwi.h"
#include "recordings/little_endian.h"
#include "recordings/readers.h"
#include "recordings/wav_auxi.h"

enum {
    CHUNK_HEAD = 8,
    LONGEST_BODY = 1 << 14, // of a chunk that describes; the rest of it is not read
    LONGEST_TRAILER = 4096, // of stray bytes that may follow the samples
    PCM = 1,
    IEEE_FLOAT = 3,
    EXTENSIBLE = 0xFFFE,
    SIGNATURE_SIZE = 12,
};

typedef struct {
    char name[5];
    uint64_t body, size;
} Chunk;

typedef struct {
    FILE *file;
    uint64_t size;
    Recording *recording;
    bool is_overruled;       // its datatype is the user's
    uint64_t wide_data_size; // RF64's
    uint64_t data_bytes, data_chunks;
    KiwiClock clock;
} Wav;

static bool is_wav(const Peek *peek) {
    const uint8_t *start = peek->start;
    bool riff =
        memcmp(start, "RIFF", 4) == 0 || memcmp(start, "RF64", 4) == 0 || memcmp(start, "BW64", 4) == 0;
    return riff && memcmp(start + 8, "WAVE", 4) == 0;
}

static size_t read_at(const Wav *wav, uint64_t offset, void *bytes, size_t size) {
    return offset < wav->size && fseeko(wav->file, (off_t)offset, SEEK_SET) == 0
               ? fread(bytes, 1, size, wav->file)
               : 0;
}

static bool read_chunk_head(const Wav *wav, uint64_t offset, Chunk *chunk) {
    uint8_t head[CHUNK_HEAD];
    if (read_at(wav, offset, head, sizeof head) < sizeof head) return false;
    *chunk = (Chunk){.body = offset + CHUNK_HEAD, .size = little_32(head + 4)};
    memcpy(chunk->name, head, 4);
    for (int i = 0; i < 4; i++)
        if (!isalnum(head[i]) && head[i] != ' ' && head[i] != '_') return false;
    return true;
}

static bool is_named(const Chunk *chunk, const char *name) {
    return strcmp(chunk->name, name) == 0;
}

// A chunk of odd size should be padded, and is not always.
static uint64_t after(const Wav *wav, uint64_t body, uint64_t size) {
    uint8_t padding = 0;
    if (size % 2) read_at(wav, body + size, &padding, 1);
    return body + size + (size % 2 && !isalnum(padding));
}

// Samples can look like one chunk by chance, but hardly like three in a row.
static bool chunks_or_nothing_follow(const Wav *wav, uint64_t offset) {
    for (int seen = 0; seen < 3 && offset + CHUNK_HEAD <= wav->size; seen++) {
        Chunk chunk;
        if (!read_chunk_head(wav, offset, &chunk)) return false;
        if (is_named(&chunk, "data") || is_named(&chunk, "kiwi")) return true;
        if (chunk.size > wav->size - chunk.body) return false;
        offset = after(wav, chunk.body, chunk.size);
    }
    return true;
}

// A recorder that was stopped leaves the size at 0 or at some old value, and one that passes 4 GiB wraps it.
static uint64_t true_data_size(const Wav *wav, const Chunk *chunk) {
    const uint64_t wrap = (uint64_t)1 << 32;
    uint64_t room = wav->size - chunk->body;
    uint64_t stated = chunk->size == UINT32_MAX && wav->wide_data_size ? wav->wide_data_size : chunk->size;
    if (stated <= room) {
        if (chunks_or_nothing_follow(wav, after(wav, chunk->body, stated))) return stated;
        uint64_t unwrapped = stated + (room - stated) / wrap * wrap;
        if (unwrapped > 0 && (room - unwrapped <= LONGEST_TRAILER ||
                              chunks_or_nothing_follow(wav, after(wav, chunk->body, unwrapped))))
            return unwrapped;
        if (wav->data_chunks > 0) return stated; // one of many: what follows is damage, not more samples
    }
    if (stated != 0 && stated != UINT32_MAX)
        recording_remark(wav->recording,
                         "a data chunk claims %" PRIu64 " bytes where the file has %" PRIu64
                         ", which are used",
                         stated, room);
    return room;
}

static bool take_data(Wav *wav, Chunk *chunk, Error *error) {
    chunk->size = true_data_size(wav, chunk);
    wav->data_bytes += chunk->size;
    wav->data_chunks++;
    return recording_append(wav->recording, chunk->body, chunk->size, error);
}

static bool take_datatype(Recording *recording, const uint8_t *body, size_t size, Error *error) {
    uint32_t tag = little_16(body), tracks = little_16(body + 2), block = little_16(body + 12);
    uint32_t bits = little_16(body + 14), width = (bits + 7) / 8;
    if (tag == EXTENSIBLE && size >= 26) tag = little_16(body + 24);
    if (tracks == 0) return FAIL(error, ERROR_INPUT, "its fmt chunk says that there are no channels");
    if (block % tracks == 0 && block / tracks > width) width = block / tracks; // 24 bits kept in 32, say
    if (!(tag == PCM && width >= 1 && width <= 4) && !(tag == IEEE_FLOAT && (width == 4 || width == 8)))
        return FAIL(error, ERROR_INPUT,
                    "its samples have encoding %u and %u bits: save it as PCM of 8 to 32 bits, or as floats",
                    tag, bits);
    NumberKind integer = width == 1 ? UNSIGNED : SIGNED;
    recording->format = (SampleFormat){tracks % 2 == 0, false, tag == PCM ? integer : FLOATING, 8 * width};
    return true;
}

static bool take_format(const Wav *wav, const uint8_t *body, size_t size, Error *error) {
    Recording *recording = wav->recording;
    if (size < 16) return FAIL(error, ERROR_INPUT, "its fmt chunk is cut short");
    double *rate = &recording->captures->sample_rate;
    if (recording->channels)
        return *rate == little_32(body + 4) ||
               FAIL(error, ERROR_INPUT,
                    "a second fmt chunk changes the rate to %u: save each part as a file of its own",
                    little_32(body + 4));
    if (!wav->is_overruled && !take_datatype(recording, body, size, error)) return false;
    recording->channels = MAX(little_16(body + 2) / (recording->format.is_complex ? 2 : 1), 1);
    *rate = little_32(body + 4);
    recording->from.rate = "its header";
    return recording_interleave(recording, error);
}

static uint64_t samples_so_far(const Wav *wav) {
    return wav->data_bytes / (wav->recording->frame_bits / 8);
}

static bool take_chunk(Wav *wav, Chunk *chunk, Error *error) {
    if (is_named(chunk, "data")) return take_data(wav, chunk, error);
    Recording *recording = wav->recording;
    uint8_t body[LONGEST_BODY];
    size_t size = read_at(wav, chunk->body, body, MIN(chunk->size, sizeof body));
    if (is_named(chunk, "fmt ")) return take_format(wav, body, size, error);
    if (is_named(chunk, "kiwi") && size >= KIWI_STAMP_SIZE && recording->channels)
        return kiwi_take_stamp(&wav->clock, body, samples_so_far(wav), recording, error);
    if (is_named(chunk, "ds64") && size >= 16) wav->wide_data_size = little_64(body + 8);
    if (is_named(chunk, "auxi")) wav_read_auxi(body, size, recording);
    return true;
}

static bool read_chunks(Wav *wav, Error *error) {
    Recording *recording = wav->recording;
    if (!recording_add_capture(recording, error)) return false;
    uint64_t offset = SIGNATURE_SIZE;
    for (Chunk chunk; read_chunk_head(wav, offset, &chunk); offset = after(wav, chunk.body, chunk.size)) {
        if (chunk.size > wav->size - chunk.body && !is_named(&chunk, "data")) break;
        if (!take_chunk(wav, &chunk, error)) return false;
    }
    if (offset + LONGEST_TRAILER < wav->size)
        return FAIL(error, ERROR_INPUT, "it is damaged at byte %" PRIu64 ", where a WAV chunk should begin",
                    offset);
    if (!recording->channels || !wav->data_chunks)
        return FAIL(error, ERROR_INPUT, "this WAV file has no %s chunk: it may be cut short",
                    recording->channels ? "data" : "fmt");
    uint64_t end = samples_so_far(wav);
    for (size_t i = recording->capture_count; i-- > 0; end = recording->captures[i].first_sample)
        recording->captures[i].sample_count = end - recording->captures[i].first_sample;
    return true;
}

// A real track that calls itself I/Q is a receiver's intermediate frequency, and its name does not give the
// band's edge. An AirSpy's is upside down, with the tuning in its middle.
static void place_real_band(Reading *reading) {
    Recording *recording = reading->recording;
    Capture *first = recording->captures;
    if (recording->format.is_complex || isnan(first->frequency_hz) || !isnan(reading->flags->frequency_hz))
        return;
    if (strcasestr(recording->name, "AirSpy_")) {
        double rate = isnan(reading->flags->sample_rate) ? first->sample_rate : reading->flags->sample_rate;
        first->frequency_hz += rate / 4;
        recording->is_mirrored = true;
        recording->from.frequency = "its name, as an AirSpy's real samples";
    } else if (strcasestr(recording->name, "_IQ") || strcasestr(recording->name, "_RF")) {
        error_set(
            &reading->unreadable.frequency, ERROR_INPUT,
            "it is named as I/Q but has one real track, so where in its band %.12g Hz lies is not known",
            first->frequency_hz);
    }
}

static bool read_wav(Reading *reading, Error *error) {
    Wav wav = {fopen(reading->peek->path, "rbe"), reading->peek->size, reading->recording,
               .is_overruled = reading->flags->datatype != NULL};
    if (!wav.file) return FAIL(error, ERROR_SYSTEM, "cannot read: %s", strerror(errno));
    bool ok = read_chunks(&wav, error);
    fclose(wav.file);
    if (!ok) return false;
    recording_heed_name(reading);
    kiwi_set_start(&wav.clock, reading->recording);
    place_real_band(reading);
    return true;
}

const Reader WAV_READER = {"WAV", is_wav, read_wav, NULL, false};
