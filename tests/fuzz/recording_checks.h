// What must hold of any file that is offered as a recording: it is refused with a message, or every sample
// that it promises can be read, and it can be laid out and described.
#pragma once

#include <math.h>
#include <string.h>

#include "recordings/describe.h"
#include "recordings/open.h"
#include "recordings/sample_reader.h"
#include "tests/fuzz/fuzz.h"
#include "workunits/header_compose.h"
#include "workunits/limits.h"

static inline void save(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

// Every third capture is left early, as one that is too short would be.
static inline void check_samples(const Recording *recording) {
    Error error;
    SampleReader *reader = sample_reader_open(recording, recording->channels - 1, &error);
    bool ok = reader != NULL;
    for (size_t i = 0; ok && i < recording->capture_count; i++) {
        sample_reader_next_capture(reader);
        Sample samples[1000];
        uint64_t total = 0;
        for (size_t got = 1; ok && got > 0 && total < 100000 && !(i % 3 == 1 && total > 0); total += got)
            ok = sample_reader_read(reader, samples, 1000, &got, &error);
        if (ok && i % 3 != 1 && total < 100000) REQUIRE(total == recording->captures[i].sample_count);
    }
    REQUIRE(ok || recording->member || strstr(error.message, "NaN"));
    sample_reader_close(reader);
}

static inline void check_description(const Recording *recording) {
    Error error = {0};
    Header model, header = {0};
    REQUIRE(header_init_default(&model, &error));
    const Capture *last = &recording->captures[recording->capture_count - 1];
    Band kept = {last->frequency_hz + 30, last->frequency_hz + 40};
    SplitOptions options = {.name = "", .keep = {&kept, 1, 1}, .bits = 2, .settings = &model.settings};
    Layout layout = layout_of(recording, last, &options);
    REQUIRE(layout_list_subbands(&layout, &error) && layout.subband_count == 1);
    REQUIRE(describe_workunit(&layout, layout.subbands, (Window){.length = MIN_SAMPLES}, &header, &error) ||
            error.message[0]);
    layout_free(&layout);
    header_free(&header);
    header_free(&model);
}

static inline void check_recording(const char *path) {
    Error error = {0};
    Recording recording;
    if (recording_open(path, &(RecordingFlags){NULL, NAN, 1e9, NAN}, &recording, &error)) {
        check_samples(&recording);
        if (recording.sample_rate < 1e7 && recording.captures->sample_count % 4 == 0)
            check_description(&recording); // slow
    } else {
        REQUIRE(error.message[0]);
    }
    recording_free(&recording);
}
