#include "recordings/wav.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "recordings/little_endian.h"
#include "recordings/wav_auxi.h"

enum {
    CHUNK_HEAD = 8,
    LONGEST_BODY = 1 << 14, // of a chunk that describes; the rest of it is not read
    LONGEST_TRAILER = 4096, // of stray bytes that may follow the samples
    PCM = 1,
    IEEE_FLOAT = 3,
    EXTENSIBLE = 0xFFFE,
    SECONDS_A_WEEK = 7 * 86400,
};

typedef struct {
    char name[5];
    uint64_t body, size;
} Chunk;

typedef struct {
    FILE *file;
    uint64_t size;
    Recording *recording;
    uint64_t wide_data_size; // RF64's
    uint64_t data_bytes, data_chunks;
    // A KiwiSDR stamps each data chunk with GPS time.
    uint64_t stamps, stamped_sample;
    double stamp_seconds;
} Wav;

bool wav_has_signature(const uint8_t start[WAV_SIGNATURE_SIZE]) {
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
        snprintf(wav->recording->remark, sizeof wav->recording->remark,
                 "a data chunk claims %" PRIu64 " bytes where the file has %" PRIu64 ", which are used",
                 stated, room);
    return room;
}

static bool take_data(Wav *wav, Chunk *chunk, Error *error) {
    chunk->size = true_data_size(wav, chunk);
    wav->data_bytes += chunk->size;
    wav->data_chunks++;
    return recording_add_extent(wav->recording, chunk->body, chunk->size, error);
}

static bool take_format(Recording *recording, const uint8_t *body, size_t size, Error *error) {
    if (size < 16) return FAIL(error, ERROR_INPUT, "its fmt chunk is cut short");
    uint32_t tag = little_16(body), tracks = little_16(body + 2), block = little_16(body + 12);
    uint32_t bits = little_16(body + 14), width = (bits + 7) / 8;
    if (tag == EXTENSIBLE && size >= 26) tag = little_16(body + 24);
    if (tracks == 0) return FAIL(error, ERROR_INPUT, "its fmt chunk says that there are no channels");
    if (block % tracks == 0 && block / tracks > width) width = block / tracks; // 24 bits kept in 32, say
    if (!(tag == PCM && width >= 1 && width <= 4) && !(tag == IEEE_FLOAT && (width == 4 || width == 8)))
        return FAIL(error, ERROR_INPUT,
                    "its samples have encoding %u and %u bits: save it as PCM of 8 to 32 bits, or as floats",
                    tag, bits);

    bool paired = tracks % 2 == 0;
    NumberKind integer = width == 1 ? UNSIGNED : SIGNED;
    recording->format =
        (SampleFormat){.is_complex = paired, .kind = tag == PCM ? integer : FLOATING, .width = width};
    recording->channels = paired ? tracks / 2 : tracks;
    recording->sample_rate = little_32(body + 4);
    return true;
}

// Begins a new capture where the stamp shows that chunks were lost on the way from the receiver.
static bool take_stamp(Wav *wav, const uint8_t *body, Error *error) {
    Recording *recording = wav->recording;
    uint64_t sample = wav->data_bytes / recording_frame_size(recording);
    double seconds = little_32(body + 2) + 1e-9 * little_32(body + 6);
    double expected = (double)(sample - wav->stamped_sample);
    double lost = remainder(seconds - wav->stamp_seconds, SECONDS_A_WEEK) * recording->sample_rate - expected;
    wav->stamp_seconds = seconds;
    wav->stamped_sample = sample;
    // The very first stamp is left over from the receiver's previous listener.
    if (++wav->stamps <= 2 || lost <= expected / 2) return true;

    Capture *capture = recording_add_capture(recording, error);
    if (!capture) return false;
    capture->first_sample = sample;
    capture->lost_samples = capture[-1].lost_samples + round(lost);
    return true;
}

static bool take_chunk(Wav *wav, Chunk *chunk, Error *error) {
    if (is_named(chunk, "data")) return take_data(wav, chunk, error);
    Recording *recording = wav->recording;
    uint8_t body[LONGEST_BODY];
    size_t size = read_at(wav, chunk->body, body, MIN(chunk->size, sizeof body));
    if (is_named(chunk, "fmt ") && !recording->channels) return take_format(recording, body, size, error);
    if (is_named(chunk, "kiwi") && size >= 10 && recording->channels) return take_stamp(wav, body, error);
    if (is_named(chunk, "ds64") && size >= 16) wav->wide_data_size = little_64(body + 8);
    if (is_named(chunk, "auxi")) wav_read_auxi(body, size, &recording->captures[0]);
    return true;
}

static void measure_captures(const Wav *wav) {
    Recording *recording = wav->recording;
    // Gaps all over mean that the receiver had no GPS, and that its stamps say nothing.
    if (recording->capture_count > wav->stamps / 4) recording->capture_count = 1;
    uint64_t end = wav->data_bytes / recording_frame_size(recording);
    for (size_t i = recording->capture_count; i-- > 0; end = recording->captures[i].first_sample)
        recording->captures[i].sample_count = end - recording->captures[i].first_sample;
}

bool wav_parse(FILE *file, uint64_t size, Recording *recording, Error *error) {
    Wav wav = {.file = file, .size = size, .recording = recording};
    if (!recording_add_capture(recording, error)) return false;
    uint64_t offset = WAV_SIGNATURE_SIZE;
    for (Chunk chunk; read_chunk_head(&wav, offset, &chunk); offset = after(&wav, chunk.body, chunk.size)) {
        if (chunk.size > size - chunk.body && !is_named(&chunk, "data")) break;
        if (!take_chunk(&wav, &chunk, error)) return false;
    }
    if (offset + LONGEST_TRAILER < size)
        return FAIL(error, ERROR_INPUT, "it is damaged at byte %" PRIu64 ", where a WAV chunk should begin",
                    offset);
    if (!recording->channels || !wav.data_chunks)
        return FAIL(error, ERROR_INPUT, "this WAV file has no %s chunk: it may be cut short",
                    recording->channels ? "data" : "fmt");
    measure_captures(&wav);
    return true;
}
