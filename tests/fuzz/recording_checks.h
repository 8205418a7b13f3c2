// What must hold of any file that is offered as a recording: it is refused with a message, or every sample
// that it promises can be read, and it can be laid out and described.
#pragma once

#include <math.h>
#include <string.h>

#include "recordings/describe.h"
#include "recordings/readers.h"
#include "recordings/sample_reader.h"
#include "tests/fuzz/fuzz.h"
#include "workunits/header_compose.h"
#include "workunits/limits.h"

static inline void save(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

// Every third capture is left early, as one whose later workunits are not wanted would be.
static inline void check_samples(const Recording *recording) {
    Error error;
    SampleReader *reader = sample_reader_open(recording, &error);
    bool ok = reader != NULL;
    for (size_t i = 0; ok && i < recording->capture_count; i++) {
        const Capture *capture = &recording->captures[i];
        if (capture->sample_count == 0) continue;
        sample_reader_begin(reader, capture, &recording->feeds[recording->feed_count - 1],
                            recording->channels - 1);
        Sample samples[1000];
        uint64_t total = 0;
        for (size_t got = 1; ok && got > 0 && total < 100000 && !(i % 3 == 1 && total > 0); total += got)
            ok = sample_reader_read(reader, samples, 1000, &got, &error);
        if (ok && i % 3 != 1 && total < 100000) REQUIRE(total == capture->sample_count);
    }
    REQUIRE(ok || recording->member || strstr(error.message, "NaN"));
    sample_reader_close(reader);
}

// The last capture is made out to be long enough for a workunit.
static inline void check_description(const Recording *recording) {
    Error error = {0};
    Header model, header = {0};
    REQUIRE(header_init_default(&model, &error));
    Capture last = recording->captures[recording->capture_count - 1];
    last.sample_count = (uint64_t)(400 * last.sample_rate);
    Band kept = {last.frequency_hz - 40, last.frequency_hz + 40};
    SplitOptions options = {
        .name = "", .keep = {&kept, 1, 1}, .keep_dc = true, .bits = 2, .settings = &model.settings};
    Layout layout;
    REQUIRE(layout_create(recording, &last, &options, &layout, &error));
    Window window = grid_window(&layout.grid, layout.total, 0);
    REQUIRE(layout.subband_count == 0 ||
            (describe_workunit(&layout, layout.subbands, window, &header, &error) &&
             header_compose(&header, &error)) ||
            error.message[0]);
    layout_free(&layout);
    header_free(&header);
    header_free(&model);
}

static inline void check_recording(const char *path) {
    Error error = {0};
    Recording recording;
    RecordingFlags flags = recording_no_flags();
    flags.frequency_hz = 1e9;
    if (recording_open(&path, 1, &flags, &recording, &error)) {
        check_samples(&recording);
        if (recording.captures->sample_rate < 1e7 && recording.channels * recording.feed_count < 64 &&
            recording.captures->sample_count % 4 == 0)
            check_description(&recording); // slow
    } else {
        REQUIRE(error.message[0]);
    }
    recording_free(&recording);
}

// All that a fuzzer of a format in one file has to do.
static inline int check_bytes(const char *path, const uint8_t *data, size_t size) {
    save(path, data, size);
    check_recording(path);
    return 0;
}
