#include "recordings/sample_reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "recordings/byte_stream.h"

enum { BUFFER_SIZE = 1 << 20 }; // holds a sample of 65535 channels

struct SampleReader {
    const Recording *recording;
    uint32_t channel;
    ByteStream stream;
    const Capture *capture;
    uint64_t taken; // of the capture's samples
    const Extent *extent;
    uint64_t into_extent; // bytes of samples; after a skip it may reach into later extents
    uint8_t buffer[BUFFER_SIZE];
};

static bool failed_in(const Recording *recording, Error *error) {
    return FAIL_IN(error, "%s", input_file_name(recording->path));
}

SampleReader *sample_reader_open(const Recording *recording, uint32_t channel, Error *error) {
    SampleReader *reader = allocate(1, sizeof *reader, error);
    if (!reader) return NULL;
    reader->recording = recording;
    reader->channel = channel;
    reader->extent = recording->extents;
    if (byte_stream_open(&reader->stream, recording->path, recording->member, error)) return reader;
    failed_in(recording, error);
    free(reader);
    return NULL;
}

void sample_reader_close(SampleReader *reader) {
    if (reader) byte_stream_close(&reader->stream);
    free(reader);
}

void sample_reader_next_capture(SampleReader *reader) {
    const Capture *left = reader->capture;
    if (left)
        reader->into_extent += (left->sample_count - reader->taken) * recording_frame_size(reader->recording);
    reader->capture = left ? left + 1 : reader->recording->captures;
    reader->taken = 0;
}

// The extents hold as many bytes as the captures need, so this never runs out of them.
static bool fill_buffer(SampleReader *reader, size_t size, size_t *filled, Error *error) {
    *filled = 0;
    for (size_t got = 1; got > 0 && *filled < size; *filled += got, reader->into_extent += got) {
        for (; reader->into_extent >= reader->extent->length * reader->extent->count; reader->extent++)
            reader->into_extent -= reader->extent->length * reader->extent->count;
        const Extent *extent = reader->extent;
        uint64_t run = reader->into_extent / extent->length, into_run = reader->into_extent % extent->length;
        size_t wanted = MIN(size - *filled, extent->length - into_run);
        if (!byte_stream_skip_to(&reader->stream, extent->offset + run * extent->stride + into_run, error) ||
            !byte_stream_read(&reader->stream, reader->buffer + *filled, wanted, &got, error))
            return false;
    }
    return true;
}

static bool read_buffer(SampleReader *reader, Sample *samples, size_t count, size_t *got, Error *error) {
    const Recording *recording = reader->recording;
    size_t frame_size = recording_frame_size(recording), filled;
    if (!fill_buffer(reader, count * frame_size, &filled, error)) return false;
    size_t frames = filled / frame_size;
    const uint8_t *first = reader->buffer + reader->channel * sample_format_size(recording->format);
    *got = sample_format_decode(recording->format, first, frame_size, frames, samples);
    reader->taken += *got;

    uint64_t reached = reader->capture->first_sample + reader->taken;
    if (*got < frames)
        return FAIL(error, ERROR_INPUT,
                    "sample %" PRIu64 " is NaN or absurdly large: is the format really %s?", reached,
                    sample_format_name(recording->format).text);
    if (*got < count && !recording_is_piped(recording))
        return FAIL(error, ERROR_INPUT, "it is cut short at sample %" PRIu64 ": copy it again", reached);
    return true;
}

bool sample_reader_read(SampleReader *reader, Sample *samples, size_t count, size_t *got, Error *error) {
    size_t most = BUFFER_SIZE / recording_frame_size(reader->recording);
    count = MIN(count, reader->capture->sample_count - reader->taken);
    *got = 0;
    for (size_t more = 1; more > 0 && *got < count; *got += more)
        if (!read_buffer(reader, samples + *got, MIN(count - *got, most), &more, error))
            return failed_in(reader->recording, error);
    return true;
}
