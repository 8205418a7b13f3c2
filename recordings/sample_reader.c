#include "recordings/sample_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "recordings/byte_stream.h"
#include "recordings/readers.h"

enum { BUFFER_SIZE = 1 << 20, USUAL_READ = 1 << 16 }; // the first holds the largest frame

struct SampleReader {
    const Recording *recording;
    ByteStream stream;
    size_t file; // that the stream is of, if it is open
    const Capture *capture;
    uint64_t taken; // of the capture's samples
    const Extent *extent, *extents_end;
    uint64_t skip;
    uint32_t first_bit;
    uint8_t buffer[BUFFER_SIZE + 2];
};

SampleReader *sample_reader_open(const Recording *recording, Error *error) {
    SampleReader *reader = allocate(1, sizeof *reader, error);
    if (reader) reader->recording = recording;
    return reader;
}

void sample_reader_close(SampleReader *reader) {
    if (reader) byte_stream_close(&reader->stream);
    free(reader);
}

void sample_reader_begin(SampleReader *reader, const Capture *capture, const Feed *feed, uint32_t channel) {
    const Recording *recording = reader->recording;
    const Extents *extents = &recording->extents[feed->extents];
    reader->capture = capture;
    reader->taken = 0;
    reader->extent = extents->items;
    reader->extents_end = extents->count ? extents->items + extents->count : extents->items;
    reader->skip = feed->skip + channel * recording->channel_skip;
    reader->first_bit = feed->first_bit + channel * recording->channel_bits;
}

static bool move_to(SampleReader *reader, size_t file, uint64_t offset, Error *error) {
    const Recording *recording = reader->recording;
    ByteStream *stream = &reader->stream;
    bool is_open = stream->file || stream->archive;
    if (!is_open || file != reader->file || (stream->archive && offset < stream->position)) {
        byte_stream_close(stream);
        reader->file = file;
        if (!byte_stream_open(stream, recording->files.paths[file], recording->member, error)) return false;
    }
    return byte_stream_move_to(stream, offset, error);
}

// The bytes that were lost from `at` on.
static uint64_t hole_at(SampleReader *reader, uint64_t at) {
    while (reader->extent != reader->extents_end && extent_end(reader->extent) <= at) reader->extent++;
    if (reader->extent == reader->extents_end) return UINT32_MAX;
    return reader->extent->at > at ? MIN(reader->extent->at - at, UINT32_MAX) : 0;
}

// Stops at a hole, or where the file ends.
static bool fill_buffer(SampleReader *reader, uint64_t at, size_t size, size_t *filled, Error *error) {
    *filled = 0;
    for (size_t got = 1; got > 0 && *filled < size && !hole_at(reader, at + *filled); *filled += got) {
        const Extent *extent = reader->extent;
        uint64_t into = at + *filled - extent->at, run = into / extent->length,
                 into_run = into % extent->length;
        size_t wanted = MIN(size - *filled, extent->length - into_run);
        if (!move_to(reader, extent->file, extent->offset + reader->skip + run * extent->stride + into_run,
                     error) ||
            !byte_stream_read(&reader->stream, reader->buffer + *filled, wanted, &got, error))
            return false;
    }
    return true;
}

// The buffer holds `count` samples, of which the first `sound` are.
static bool refuse_number(const SampleReader *reader, Sample *samples, size_t sound, size_t count,
                          Error *error) {
    const Recording *recording = reader->recording;
    ShortText format = sample_format_name(recording->format);
    size_t leading = 0;
    while (reader->taken == 0 && leading < count &&
           !sample_format_decode(recording->format, reader->buffer,
                                 reader->first_bit + leading * recording->frame_bits, recording->frame_bits,
                                 1, samples) &&
           isnan(samples->re + samples->im))
        leading++;
    if (leading > 0)
        return FAIL(
            error, ERROR_INPUT,
            "it begins with %zu%s leading NaN sample%s, as a filter that is starting up may leave: cut "
            "them off or make them zeros, unless the format is not really %s",
            leading, leading == count ? " or more" : "", plural(leading), format.text);
    return FAIL(error, ERROR_INPUT, "sample %" PRIu64 " is NaN or absurdly large: is the format really %s?",
                reader->capture->first_sample + reader->taken + sound, format.text);
}

static bool read_some(SampleReader *reader, Sample *samples, size_t count, size_t *got, Error *error) {
    const Recording *recording = reader->recording;
    uint64_t frame = recording->frame_bits, position = reader->capture->position + reader->taken;
    uint64_t at = position / 8 * frame + position % 8 * frame / 8,
             spent = position % 8 * frame % 8; // bits of that byte
    uint64_t hole = hole_at(reader, at);
    size_t filled = 0;
    if (!hole && !fill_buffer(reader, at, (spent + count * frame + 7) / 8, &filled, error)) return false;
    size_t frames = filled ? MIN((8 * filled - spent) / frame, count) : 0;
    if (frames == 0 && hole_at(reader, at + filled)) {
        *got = hole ? MIN(MAX((8 * hole - spent) / frame, 1), count) : 1;
        memset(samples, 0, *got * sizeof *samples);
        return true;
    }
    if (recording_is_piped(recording) && position == 0 && !check_piped_bytes(reader->buffer, filled, error))
        return false;
    *got = sample_format_decode(recording->format, reader->buffer, spent + reader->first_bit, frame, frames,
                                samples);
    if (*got < frames) return refuse_number(reader, samples, *got, frames, error);
    return frames > 0 || recording_is_piped(recording) ||
           FAIL(error, ERROR_INPUT, "it is cut short at sample %" PRIu64 ": copy it again",
                reader->capture->first_sample + reader->taken);
}

bool sample_reader_read(SampleReader *reader, Sample *samples, size_t count, size_t *got, Error *error) {
    const Recording *recording = reader->recording;
    size_t most = MAX(8 * USUAL_READ / recording->frame_bits, 1);
    count = MIN(count, reader->capture->sample_count - reader->taken);
    for (*got = 0; *got < count;) {
        size_t wanted = MIN(count - *got, most), more;
        if (!read_some(reader, samples + *got, wanted, &more, error))
            return FAIL_IN(error, "%s", input_file_name(recording->files.paths[reader->file]));
        *got += more;
        reader->taken += more;
        if (more < wanted && recording_is_piped(recording)) break;
    }
    return true;
}
