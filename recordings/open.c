#include "recordings/open.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "recordings/file_name.h"
#include "recordings/sigmf_files.h"
#include "recordings/wav.h"

static const double LOWEST_RATE = 100, HIGHEST_RATE = 2e9, HIGHEST_FREQUENCY = 1e12;

enum { TAR_MARK_AT = 257 };

// The first bytes of a plain file, which tell its kind.
typedef struct {
    uint8_t start[TAR_MARK_AT + 5];
    uint64_t size;
} Peek;

static bool peek_at(const char *path, Peek *peek, Error *error) {
    *peek = (Peek){.size = UNTIL_THE_END};
    if (strcmp(path, "-") == 0) return true;
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, ERROR_SYSTEM, "%s: cannot read: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return FAIL(error, ERROR_INPUT, "%s: it is a folder: name a recording in it", path);
    if (!S_ISREG(status.st_mode)) return true;
    FILE *file = fopen(path, "rbe");
    if (!file) return FAIL(error, ERROR_SYSTEM, "%s: cannot read: %s", path, strerror(errno));
    peek->size = fread(peek->start, 1, sizeof peek->start, file) ? (uint64_t)status.st_size : 0;
    fclose(file);
    return true;
}

// gzip, xz or zip.
static bool is_compressed(const Peek *peek) {
    return (memcmp(peek->start, "\x1F\x8B\x08", 3) == 0 && peek->start[3] < 0x20) ||
           memcmp(peek->start, "\xFD\x37zXZ", 5) == 0 || memcmp(peek->start, "PK\3\4", 4) == 0;
}

static bool is_archive(const char *name, const Peek *peek) {
    bool named_so = strcasestr(name, ".sigmf") || strcasestr(name, ".tar") || strcasestr(name, ".tgz") ||
                    strcasestr(name, ".zip");
    return memcmp(peek->start + TAR_MARK_AT, "ustar", 5) == 0 || (is_compressed(peek) && named_so);
}

static bool open_wav(const char *path, uint64_t size, Recording *recording, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return FAIL(error, ERROR_SYSTEM, "cannot read: %s", strerror(errno));
    bool ok = wav_parse(file, size, recording, error);
    fclose(file);
    return ok;
}

static bool open_raw(uint64_t size, const char *datatype, Recording *recording, Error *error) {
    const char *named = datatype ? datatype : file_name_datatype(recording->name);
    if (!named || !sample_format_parse(named, &recording->format))
        return FAIL(error, ERROR_INPUT,
                    "%s: for raw samples give --format cu8, ci8, ci16, cf32 or another datatype",
                    datatype                ? "there is no such --format"
                    : size == UNTIL_THE_END ? "a pipe does not tell its format"
                                            : "it is not a WAV file or a SigMF recording");
    recording->channels = 1;
    Capture *capture = recording_add_capture(recording, error);
    if (!capture) return false;
    capture->sample_count = size == UNTIL_THE_END ? size : size / recording_frame_size(recording);
    return recording_add_extent(recording, 0, size, error);
}

static void take_clues_from_name(Recording *recording) {
    NameClues clues = file_name_clues(recording->name);
    Capture *first = recording->captures;
    if (isnan(recording->sample_rate)) recording->sample_rate = clues.sample_rate;
    if (isnan(first->frequency_hz)) first->frequency_hz = clues.frequency_hz;
    if (isnan(first->start_julian_date)) first->start_julian_date = clues.start_julian_date;
}

// Where the metadata is if `path` is one half of a SigMF pair, or their common stem. NULL is for trouble
// only.
static char *metadata_path(const char *path, Error *error) {
    const char *name = path_name(path), *data = strcasestr(name, SIGMF_DATA);
    if (strcasestr(name, SIGMF_META)) return allocate_text(error, "%s", path);
    if (data) return allocate_text(error, "%.*s" SIGMF_META, (int)(data - path), path);
    return allocate_text(error, "%s%s", access(path, F_OK) == 0 ? "" : path, SIGMF_META);
}

static bool open_pair(const char *meta_path, Recording *recording, Error *error) {
    Peek peek;
    if (!sigmf_open_pair(meta_path, recording, error) || !peek_at(recording->path, &peek, error))
        return false;
    snprintf(recording->name, sizeof recording->name, "%s", path_name(recording->path));
    return !is_compressed(&peek) ||
           FAIL(error, ERROR_INPUT, "%s: it is compressed: unpack it", recording->path);
}

static bool open_single_file(const char *path, const char *datatype, Recording *recording, bool *is_raw,
                             Error *error) {
    Peek peek;
    if (!peek_at(path, &peek, error)) return false;
    snprintf(recording->name, sizeof recording->name, "%s",
             strcmp(path, "-") == 0 ? "stdin" : path_name(path));
    if (is_archive(recording->name, &peek)) return sigmf_open_archive(path, recording, error);
    if (is_compressed(&peek))
        return FAIL(error, ERROR_INPUT, "%s: it is compressed: unpack it, or pipe raw samples from zcat",
                    path);

    recording->path = allocate_text(error, "%s", path);
    if (!recording->path) return false;
    *is_raw = !wav_has_signature(peek.start);
    if (*is_raw ? !open_raw(peek.size, datatype, recording, error)
                : !open_wav(path, peek.size, recording, error))
        return FAIL_IN(error, "%s", input_file_name(path));
    take_clues_from_name(recording);
    return true;
}

static bool open_by_kind(const char *path, const char *datatype, Recording *recording, Error *error) {
    char *meta_path = metadata_path(path, error);
    if (!meta_path) return false;
    // A dataset that has lost its metadata can still be read as raw samples.
    bool is_pair = strcmp(meta_path, SIGMF_META) != 0 &&
                   (access(meta_path, F_OK) == 0 || (!datatype && strcasestr(path_name(path), SIGMF_DATA)));
    bool is_raw = false;
    bool ok = is_pair ? open_pair(meta_path, recording, error)
                      : open_single_file(path, datatype, recording, &is_raw, error);
    free(meta_path);
    if (ok && datatype && !is_raw)
        return FAIL(error, ERROR_INPUT, "%s: it says itself that it is %s: leave out --format", path,
                    sample_format_name(recording->format).text);
    return ok;
}

// A flag moves all the captures as it moves the first, so that retunes and gaps keep their size.
static double moved(double value, double first, double flag) {
    return isnan(flag) || isnan(first) ? value : value - first + flag;
}

static void apply_flags(const RecordingFlags *flags, Recording *recording) {
    Capture *captures = recording->captures, first = *captures;
    for (Capture *capture = captures; capture < captures + recording->capture_count; capture++) {
        capture->stated_hz = capture->frequency_hz;
        capture->frequency_hz = moved(capture->frequency_hz, first.frequency_hz, flags->frequency_hz);
        capture->start_julian_date =
            moved(capture->start_julian_date, first.start_julian_date, flags->start_julian_date);
    }
    if (isnan(first.frequency_hz)) captures->frequency_hz = captures->stated_hz = flags->frequency_hz;
    if (isnan(first.start_julian_date))
        captures->start_julian_date =
            isnan(flags->start_julian_date) ? UNKNOWN_START : flags->start_julian_date;
    if (!isnan(flags->sample_rate)) recording->sample_rate = flags->sample_rate;
}

static bool check_tuning(const Recording *recording, Error *error) {
    bool lacks_rate = isnan(recording->sample_rate),
         lacks_frequency = isnan(recording->captures->frequency_hz);
    if (lacks_rate && lacks_frequency)
        return FAIL(error, ERROR_INPUT,
                    "it does not tell its sample rate or its frequency: give --rate HZ and --frequency HZ");
    if (lacks_rate) return FAIL(error, ERROR_INPUT, "it does not tell its sample rate: give --rate HZ");
    if (lacks_frequency)
        return FAIL(error, ERROR_INPUT,
                    "it does not tell the frequency that it was tuned to: give --frequency HZ");
    if (!(recording->sample_rate >= LOWEST_RATE && recording->sample_rate <= HIGHEST_RATE))
        return FAIL(error, ERROR_INPUT, "the sample rate is %g Hz, and must be from %g to %g: give --rate HZ",
                    recording->sample_rate, LOWEST_RATE, HIGHEST_RATE);
    for (size_t i = 0; i < recording->capture_count; i++)
        if (fabs(recording->captures[i].frequency_hz) > HIGHEST_FREQUENCY)
            return FAIL(error, ERROR_INPUT,
                        "the frequency is %g Hz, and the limit is %g: give --frequency HZ",
                        recording->captures[i].frequency_hz, HIGHEST_FREQUENCY);
    return true;
}

bool recording_open(const char *path, const RecordingFlags *flags, Recording *recording, Error *error) {
    *recording = (Recording){.sample_rate = NAN};
    if (!open_by_kind(path, flags->datatype, recording, error)) return false;
    apply_flags(flags, recording);
    if (!check_tuning(recording, error)) return FAIL_IN(error, "%s", input_file_name(path));
    recording_join_captures(recording);
    return true;
}
