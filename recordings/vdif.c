// VDIF, as VLBI stations and arrays record it: frames of one length, each with a binary header that gives its
// thread, its second, and its number within that. They may come in any order, or not at all.
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "recordings/byte_stream.h"
#include "recordings/little_endian.h"
#include "recordings/readers.h"
#include "recordings/spelling.h"

enum {
    HEADER = 32,
    LEGACY_HEADER = 16,
    THREADS = 1024,
    FILL_PATTERN = 0x11223344, // which a recorder writes for a frame that never came
    MARK_5B_VERSION = 0xAB,
    MULTIPLEXED_VERSION = 4,
    FRAMES_TO_RECOGNISE = 3,
    SECONDS_TO_COUNT = 3,
    EARLIEST = 10,
    LATEST = 1 << 21, // seconds from the first frame's, past which a frame's is taken as damaged
};

typedef struct {
    bool is_invalid, is_complex;
    uint32_t header_size, size, epoch, log_channels, bits, version, extended_version;
    uint32_t thread, second, number;
    double sample_rate; // NaN unless an extension gives it
} Frame;

static Frame parse_frame(const uint8_t bytes[HEADER]) {
    uint32_t words[5];
    for (size_t i = 0; i < 5; i++) words[i] = little_32(bytes + 4 * i);
    bool is_legacy = words[0] >> 30 & 1;
    Frame frame = {
        .is_invalid = words[0] >> 31 || words[0] == FILL_PATTERN,
        .is_complex = words[3] >> 31,
        .header_size = is_legacy ? LEGACY_HEADER : HEADER,
        .size = 8 * (words[2] & 0xFFFFFF),
        .epoch = words[1] >> 24 & 0x3F,
        .log_channels = words[2] >> 24 & 0x1F,
        .bits = (words[3] >> 26 & 0x1F) + 1,
        .version = words[2] >> 29,
        .extended_version = is_legacy ? 0 : words[4] >> 24,
        .thread = words[3] >> 16 & 0x3FF,
        .second = words[0] & 0x3FFFFFFF,
        .number = words[1] & 0xFFFFFF,
        .sample_rate = NAN,
    };
    // The field counts complex samples.
    if ((frame.extended_version == 1 || frame.extended_version == 3) && words[4] & 0x7FFFFF)
        frame.sample_rate =
            (words[4] & 0x7FFFFF) * (words[4] >> 23 & 1 ? 1e6 : 1e3) * (frame.is_complex ? 1 : 2);
    return frame;
}

static bool is_alike(Frame one, Frame other) {
    return one.size == other.size && one.header_size == other.header_size && one.epoch == other.epoch &&
           one.log_channels == other.log_channels && one.bits == other.bits &&
           one.is_complex == other.is_complex;
}

static bool read_frame(ByteStream *stream, uint64_t at, Frame *frame, Error *error) {
    uint8_t bytes[HEADER];
    if (!byte_stream_read_at(stream, at, bytes, sizeof bytes, error)) return false;
    *frame = parse_frame(bytes);
    return true;
}

// There is no signature. But other bytes hardly hold headers that are alike, a frame apart and close in time.
static bool is_vdif(const Peek *peek) {
    Frame first = parse_frame(peek->start), frame;
    if (first.size <= first.header_size || first.size > peek->size || first.version > 1) return false;
    if (first.size == peek->size) return true;
    ByteStream stream = {0};
    Error ignored;
    bool is_pipe = peek->size == UNTIL_THE_END;
    if (!is_pipe && !byte_stream_open(&stream, peek->path, NULL, &ignored)) return false;
    uint64_t alike = 0, end = is_pipe ? PEEK_SIZE : MIN(peek->size, 16 * (uint64_t)first.size);
    for (uint64_t at = first.size; at + HEADER <= end; at += first.size) {
        if (is_pipe)
            frame = parse_frame(peek->start + at);
        else if (!read_frame(&stream, at, &frame, &ignored))
            break;
        bool differs =
            frame.thread != first.thread || frame.number != first.number || frame.second != first.second;
        alike += is_alike(first, frame) && differs && frame.second - first.second + 16 <= 32;
    }
    byte_stream_close(&stream);
    return alike > 0 && alike + 1 >= MIN(FRAMES_TO_RECOGNISE, end / first.size);
}

typedef struct {
    Reading *reading;
    ByteStream stream;
    Frame first;      // that is valid
    uint64_t begin;   // where that is
    uint64_t samples; // of each channel in a frame
} Vdif;

static bool is_within(const Vdif *vdif, uint64_t at) {
    return at + vdif->first.size <= vdif->reading->peek->size;
}

static bool read_layout(Vdif *vdif, Error *error) {
    Recording *recording = vdif->reading->recording;
    Frame frame = vdif->first = parse_frame(vdif->reading->peek->start);
    for (; frame.is_invalid; vdif->begin += frame.is_invalid ? vdif->first.size : 0) {
        if (!is_within(vdif, vdif->begin))
            return FAIL(error, ERROR_INPUT, "every one of its VDIF frames is marked invalid");
        if (!read_frame(&vdif->stream, vdif->begin, &frame, error)) return false;
    }
    if (frame.size != vdif->first.size || frame.size <= frame.header_size)
        return FAIL(error, ERROR_INPUT, "its VDIF frames differ in length");
    vdif->first = frame;
    if (frame.extended_version == MARK_5B_VERSION || frame.extended_version == MULTIPLEXED_VERSION)
        return FAIL(error, ERROR_INPUT, "VDIF of EDV %u (%s) is not read", frame.extended_version,
                    frame.extended_version == MARK_5B_VERSION ? "Mark 5B inside" : "multiplexed threads");
    if (frame.bits > 16 || frame.bits & (frame.bits - 1))
        return FAIL(error, ERROR_INPUT, "VDIF of %u bits is not read, only of 1, 2, 4, 8 or 16", frame.bits);
    recording->format =
        (SampleFormat){frame.is_complex, false, frame.bits < 8 ? VDIF_PACKED : UNSIGNED, frame.bits};
    recording->channel_bits = sample_format_bits(recording->format);
    uint64_t frame_bits = (uint64_t)recording->channel_bits << frame.log_channels;
    uint64_t payload_bits = 8 * (uint64_t)(frame.size - frame.header_size);
    if (frame.log_channels > 16 || payload_bits % frame_bits)
        return FAIL(error, ERROR_INPUT,
                    "its VDIF frames of %u bytes do not hold whole samples of 2^%u channels", frame.size,
                    frame.log_channels);
    recording->channels = 1U << frame.log_channels;
    recording->channels_adjoin = recording->channels > 1;
    recording->frame_bits = (uint32_t)frame_bits;
    vdif->samples = payload_bits / frame_bits;
    return true;
}

// The frames' numbers show at least how many make a second, and exactly so if a second ends.
static bool count_frames(Vdif *vdif, double *count, bool *is_exact, Error *error) {
    *count = 0;
    *is_exact = false;
    for (uint64_t at = vdif->begin; is_within(vdif, at); at += vdif->first.size) {
        Frame frame;
        if (!read_frame(&vdif->stream, at, &frame, error)) return false;
        uint32_t seconds = frame.second - vdif->first.second;
        if (frame.is_invalid || !is_alike(vdif->first, frame) || seconds > SECONDS_TO_COUNT) continue;
        if (seconds == SECONDS_TO_COUNT) break;
        *count = fmax(*count, frame.number + 1);
        *is_exact |= seconds == 1;
    }
    return true;
}

// Leaves both results NaN if nothing tells the rate.
static bool find_rate(Vdif *vdif, double *rate, double *frames_a_second, Error *error) {
    Recording *recording = vdif->reading->recording;
    double flag = vdif->reading->flags->sample_rate, counted;
    bool is_exact;
    if (!count_frames(vdif, &counted, &is_exact, error)) return false;
    *rate = isnan(flag) ? vdif->first.sample_rate : flag;
    *frames_a_second = round(*rate / (double)vdif->samples);
    recording->from.rate = "its headers";
    bool fits = *frames_a_second >= counted && *frames_a_second < 1 << 24 &&
                fabs(*frames_a_second * (double)vdif->samples / *rate - 1) < 1e-3;
    if ((fits && !(is_exact && counted < 0.9 * *frames_a_second)) || (isnan(*rate) && !is_exact)) return true;
    if (!is_exact)
        return FAIL(error, ERROR_INPUT,
                    "%.12g samples a second do not suit its frames, which hold %" PRIu64
                    " and are numbered up to %.0f: give the right --rate",
                    *rate, vdif->samples, counted - 1);
    double by_count = counted * (double)vdif->samples;
    if (!isnan(*rate))
        recording_remark(recording,
                         "its frames are numbered for %.12g samples a second, but %s %.12g; the %s is taken",
                         by_count, isnan(flag) ? "its headers say" : "--rate is", *rate,
                         isnan(flag) ? "former" : "latter");
    *frames_a_second = counted;
    *rate = isnan(flag) ? by_count : flag;
    recording->from.rate = "the numbers of its frames";
    return true;
}

// Threads become feeds, in the order of their numbers. `lists` has one more than the index of each's extents.
static bool add_feeds(Recording *recording, const uint16_t lists[THREADS], Error *error) {
    for (unsigned thread = 0; thread < THREADS; thread++) {
        if (!lists[thread]) continue;
        Feed *feed = recording_add_feed(recording, error);
        if (!feed) return false;
        feed->extents = lists[thread] - 1U;
        if (recording->extents_count > 1) snprintf(feed->label, sizeof feed->label, "T%u", thread);
    }
    if (recording->feed_count > 1)
        recording_remark(
            recording,
            "VDIF does not say what its %zu threads are, so they are taken as polarisations of one band; "
            "split those of other bands apart, with --polarisation and --frequency",
            recording->feed_count);
    if (recording->channels > 1)
        recording_remark(recording,
                         "VDIF does not say where its %u channels lie, so they are taken to be side by side",
                         recording->channels);
    return true;
}

static bool place_frames(Vdif *vdif, uint64_t frames_a_second, Error *error) {
    Recording *recording = vdif->reading->recording;
    Frame first = vdif->first, frame;
    uint16_t lists[THREADS] = {0};
    uint64_t payload = first.size - first.header_size, left_out = vdif->begin / first.size, at = vdif->begin;
    if (frames_a_second * payload >= 1ULL << 36)
        return FAIL(error, ERROR_INPUT, "its frames are numbered past any real rate");
    for (; is_within(vdif, at); at += first.size) {
        if (!read_frame(&vdif->stream, at, &frame, error)) return false;
        if (!frame.is_invalid && (!is_alike(first, frame) || fabs(frame.sample_rate - first.sample_rate) > 0))
            return FAIL(error, ERROR_INPUT,
                        "the VDIF frame at byte %" PRIu64 " is damaged, or changes the rate or the layout",
                        at);
        uint32_t second = frame.second - first.second + EARLIEST;
        if (frame.is_invalid || second > LATEST || frame.number >= frames_a_second) {
            left_out++;
            continue;
        }
        if (!lists[frame.thread] && !recording_add_extents(recording, error)) return false;
        if (!lists[frame.thread]) lists[frame.thread] = (uint16_t)recording->extents_count;
        Extent run = {(second * frames_a_second + frame.number) * payload, at + first.header_size,
                      .length = payload};
        if (!extents_add(&recording->extents[lists[frame.thread] - 1], run, error)) return false;
    }
    if (left_out)
        recording_remark(recording, "left out %" PRIu64 " invalid frame%s", left_out, plural(left_out));
    if (at < vdif->reading->peek->size)
        recording_remark(recording, "its last frame is cut short, and is left out");
    return add_feeds(recording, lists, error);
}

// Seconds count from the start of a half year, leap seconds included.
static double start_of(Frame frame) {
    char day[16];
    double epoch = NAN;
    snprintf(day, sizeof day, "%u-%s-01", 2000 + frame.epoch % 64 / 2, frame.epoch % 2 ? "07" : "01");
    utc_to_julian(day, &epoch);
    double moment = epoch + frame.second / SECONDS_PER_DAY;
    return moment - (EARLIEST + leap_seconds_by(moment) - leap_seconds_by(epoch)) / SECONDS_PER_DAY;
}

static bool read_frames(Vdif *vdif, Error *error) {
    Recording *recording = vdif->reading->recording;
    Capture *capture = recording_add_capture(recording, error);
    double frames_a_second;
    if (!capture || !read_layout(vdif, error) ||
        !find_rate(vdif, &capture->sample_rate, &frames_a_second, error))
        return false;
    if (isnan(frames_a_second)) return true; // it will be asked for
    double rate = capture->sample_rate;
    capture->start_julian_date = start_of(vdif->first);
    capture->sample_rate = frames_a_second * (double)vdif->samples; // by which the frames are dated
    recording->from.start = "its headers";
    if (!place_frames(vdif, (uint64_t)frames_a_second, error) || !recording_span_extents(recording, error))
        return false;
    for (size_t i = 0; i < recording->capture_count; i++) recording->captures[i].sample_rate = rate;
    return true;
}

static bool read_vdif(Reading *reading, Error *error) {
    Vdif vdif = {.reading = reading};
    bool ok = byte_stream_open(&vdif.stream, reading->peek->path, NULL, error) && read_frames(&vdif, error);
    byte_stream_close(&vdif.stream);
    return ok;
}

const Reader VDIF_READER = {"VDIF", is_vdif, read_vdif, NULL, true};
