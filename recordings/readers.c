#include "recordings/readers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/os/files.h"
#include "recordings/file_name.h"
#include "recordings/stamps.h"

// Those with the surest signs come first.
static const Reader *const READERS[] = {&SIGMF_PAIR_READER, &SIGMF_ARCHIVE_READER, &WAV_READER,
                                        &GUPPI_READER,      &DADA_READER,          &VDIF_READER};

static const double LOWEST_RATE = 100, HIGHEST_RATE = 2e9, HIGHEST_FREQUENCY = 1e12;
static const double YEAR_1900 = 2415020.5, YEAR_3000 = 2816787.5;

RecordingFlags recording_no_flags(void) {
    return (RecordingFlags){NULL, NAN, NAN, NAN, recording_empty().observation};
}

static bool cannot_read(const char *path, Error *error) {
    return FAIL(error, ERROR_SYSTEM, "%s: cannot read: %s", path, strerror(errno));
}

bool peek_at(const char *path, Peek *peek, Error *error) {
    *peek = (Peek){path, UNTIL_THE_END, {0}};
    if (strcmp(path, "-") == 0) return true;
    FileStatus status;
    if (!file_status(path, &status)) return cannot_read(path, error);
    if (status.kind == FILE_FOLDER)
        return FAIL(error, ERROR_INPUT, "%s: it is a folder: name a recording in it", path);
    if (status.kind != FILE_REGULAR) return true;
    FILE *file = fopen(path, "rbe");
    if (!file) return cannot_read(path, error);
    peek->size = fread(peek->start, 1, PEEK_SIZE, file) ? status.size : 0;
    fclose(file);
    return true;
}

const Reader *reader_for(const Peek *peek) {
    for (size_t i = 0; i < COUNT_OF(READERS); i++)
        if (READERS[i]->recognises(peek)) return READERS[i];
    return NULL;
}

const char *compression_of(const Peek *peek) {
    static const struct {
        const char *name, *signature;
    } kinds[] = {{"xz", "\xFD\x37zXZ"},
                 {"zip", "PK\3\4"},
                 {"zstd", "\x28\xB5\x2F\xFD"},
                 {"lz4", "\x04\x22\x4D\x18"},
                 {"7z", "7z\xBC\xAF\x27"}};
    const uint8_t *start = peek->start;
    if (memcmp(start, "\x1F\x8B\x08", 3) == 0 && start[3] < 0x20) return "gzip";
    if (memcmp(start, "BZh", 3) == 0 && memcmp(start + 4, "1AY&SY", 6) == 0) return "bzip2";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (memcmp(start, kinds[i].signature, strlen(kinds[i].signature)) == 0) return kinds[i].name;
    return NULL;
}

bool check_piped_bytes(const uint8_t *bytes, size_t size, Error *error) {
    Peek peek = {"-", UNTIL_THE_END, {0}};
    memcpy(peek.start, bytes, MIN(size, PEEK_SIZE));
    if (compression_of(&peek))
        return FAIL(error, ERROR_INPUT, "these are not samples but bytes compressed by %s: unpack them first",
                    compression_of(&peek));
    const Reader *reader = reader_for(&peek);
    return !reader || FAIL(error, ERROR_INPUT,
                           "these are not raw samples but %s, which must be given as a file", reader->kind);
}

// Files that no reader knows, and that must not be taken for raw samples.
static bool refuse_strangers(const Peek *peek, Error *error) {
    const char *dot = strrchr(path_name(peek->path), '.');
    if (compression_of(peek))
        return FAIL(error, ERROR_INPUT, "it is compressed by %s: unpack it, or pipe its raw samples in",
                    compression_of(peek));
    if (memcmp(peek->start + 4, "HEADER_START", 12) == 0 || memcmp(peek->start, "\x89HDF", 4) == 0 ||
        memcmp(peek->start, "SIMPLE  =", 9) == 0)
        return FAIL(error, ERROR_INPUT, "it is a %s file, which holds powers; the search needs the voltages",
                    peek->start[0] == 0x89  ? "HDF5"
                    : peek->start[0] == 'S' ? "FITS"
                                            : "filterbank");
    if (memcmp(peek->start, "\xED\xDE\xAD\xAB", 4) == 0)
        return FAIL(error, ERROR_INPUT, "it is Mark 5B, which is not read: convert it to VDIF");
    if (dot && (strcasecmp(dot, ".vdif") == 0 || strcasecmp(dot, ".dada") == 0) &&
        peek->size != UNTIL_THE_END)
        return FAIL(error, ERROR_INPUT, "it does not begin as a %s file does: it is damaged, or misnamed",
                    dot);
    return true;
}

static bool read_raw(Reading *reading, Error *error) {
    Recording *recording = reading->recording;
    uint64_t size = reading->peek->size;
    const char *named =
        reading->flags->datatype ? reading->flags->datatype : file_name_datatype(recording->name);
    if (!refuse_strangers(reading->peek, error)) return false;
    if (!reading->flags->datatype && strcasestr(recording->name, ".sigmf-data"))
        return FAIL(error, ERROR_INPUT,
                    "its metadata should be beside it, in %.*s.sigmf-meta; or give --format",
                    (int)(strcasestr(recording->name, ".sigmf-data") - recording->name), recording->name);
    if (!named || !sample_format_parse(named, &recording->format))
        return FAIL(error, ERROR_INPUT,
                    "%s: for raw samples give --format cu8, ci8, ci16, cf32 or another datatype",
                    size == UNTIL_THE_END ? "a pipe does not tell its format"
                                          : "it is not SigMF, WAV, GUPPI RAW, VDIF or DADA");
    recording->channels = 1;
    Capture *capture = recording_add_capture(recording, error);
    if (!capture || !recording_interleave(recording, error)) return false;
    capture->sample_count = size == UNTIL_THE_END ? size : size / (recording->frame_bits / 8);
    capture->sample_rate = reading->flags->sample_rate;
    recording->from.rate = "--rate";
    recording_heed_name(reading);
    return recording_append(recording, 0, size, error);
}

static bool need_flag(const Error *fault, double flag, const char *name, Error *error) {
    if (!fault->message[0] || !isnan(flag)) return true;
    *error = *fault;
    error_advise(error, "mend it, or give %s", name);
    return false;
}

// A recording that is dated only later on began as much earlier as its samples take.
static void date_first_capture(Recording *recording) {
    Capture *captures = recording->captures;
    double days = 0;
    for (size_t i = 1; i < recording->capture_count && isnan(captures->start_julian_date); i++) {
        double samples =
            (double)captures[i - 1].sample_count + captures[i].lost_samples - captures[i - 1].lost_samples;
        days += samples / captures[i - 1].sample_rate / SECONDS_PER_DAY;
        captures->start_julian_date = captures[i].start_julian_date - days;
    }
}

// A flag moves all the captures as it moves the first, so that retunes and gaps keep their size.
static double moved(double value, double first, double flag) {
    return isnan(flag) || isnan(first) ? value : value - first + flag;
}

static void apply_rate(double flag, Recording *recording) {
    Capture *captures = recording->captures;
    double first = captures->sample_rate;
    for (size_t i = 0; i < recording->capture_count; i++) {
        double *rate = &captures[i].sample_rate;
        if (i > 0 && isnan(*rate))
            *rate = captures[i - 1].sample_rate;
        else if (!isnan(flag))
            *rate = *rate != first && first > 0 ? flag * *rate / first : flag;
    }
    if (!isnan(flag)) recording->from.rate = "--rate";
}

static void apply_tuning(const RecordingFlags *flags, Recording *recording) {
    Capture *captures = recording->captures, first = *captures;
    for (Capture *capture = captures; capture < captures + recording->capture_count; capture++) {
        capture->stated_hz = capture->frequency_hz;
        capture->frequency_hz = moved(capture->frequency_hz, first.frequency_hz, flags->frequency_hz);
        capture->start_julian_date =
            moved(capture->start_julian_date, first.start_julian_date, flags->start_julian_date);
    }
    if (!isnan(flags->frequency_hz)) {
        captures->frequency_hz = flags->frequency_hz;
        recording->from.frequency = "--frequency";
    }
    if (!(fabs(first.frequency_hz) <= HIGHEST_FREQUENCY)) captures->stated_hz = flags->frequency_hz;
    if (!isnan(flags->start_julian_date)) {
        captures->start_julian_date = flags->start_julian_date;
        recording->from.start = "--start";
        recording->start_is_unsure = false;
    } else if (isnan(first.start_julian_date)) {
        captures->start_julian_date = UNKNOWN_START;
        recording->from.start = NULL;
        recording->start_is_unsure = true;
    }
}

static void apply_observation(const ObservingLog *given, Recording *recording) {
    ObservingLog *observation = &recording->observation;
    if (given->target[0]) {
        memcpy(observation->target, given->target, sizeof given->target);
        recording->from.target = "--target";
    }
    text_sanitize(observation->target);
    if (!isnan(given->ra_hours)) observation->ra_hours = given->ra_hours;
    if (!isnan(given->dec_degrees)) observation->dec_degrees = given->dec_degrees;
    if (!isnan(given->ra_hours) || !isnan(given->dec_degrees))
        recording->from.pointing = isnan(given->ra_hours)      ? "--dec"
                                   : isnan(given->dec_degrees) ? "--ra"
                                                               : "--ra, --dec";
    if (isnan(observation->ra_hours) != isnan(observation->dec_degrees))
        recording_remark(recording, "the pointing needs both --ra and --dec, so it is marked as unknown");
    if (!isnan(given->site.latitude)) {
        observation->site = given->site;
        recording->from.site = "--site";
    }
}

static bool check_capture(const Capture *capture, Error *error) {
    if (!(capture->sample_rate >= LOWEST_RATE && capture->sample_rate <= HIGHEST_RATE))
        return FAIL(error, ERROR_INPUT, "the sample rate is %g Hz, and must be from %g to %g: give --rate HZ",
                    capture->sample_rate, LOWEST_RATE, HIGHEST_RATE);
    if (fabs(capture->frequency_hz) > HIGHEST_FREQUENCY)
        return FAIL(error, ERROR_INPUT, "the frequency is %g Hz, and the limit is %g: give --frequency HZ",
                    capture->frequency_hz, HIGHEST_FREQUENCY);
    return !(capture->start_julian_date < YEAR_1900 || capture->start_julian_date > YEAR_3000) ||
           FAIL(error, ERROR_INPUT, "its time is not within the years 1900 to 3000: give --start UTC");
}

static bool check_tuning(const Recording *recording, Error *error) {
    const char *hint = recording->format.is_complex ? "" : ", for real samples that of the band's lower edge";
    bool lacks_rate = isnan(recording->captures->sample_rate),
         lacks_frequency = isnan(recording->captures->frequency_hz);
    if (lacks_rate && lacks_frequency)
        return FAIL(error, ERROR_INPUT,
                    "it does not tell its sample rate or its frequency: give --rate HZ and --frequency HZ%s",
                    hint);
    if (lacks_rate) return FAIL(error, ERROR_INPUT, "it does not tell its sample rate: give --rate HZ");
    if (lacks_frequency)
        return FAIL(error, ERROR_INPUT,
                    "it does not tell the frequency that it was tuned to: give --frequency HZ%s", hint);
    for (size_t i = 0; i < recording->capture_count; i++)
        if (!check_capture(&recording->captures[i], error)) return false;
    return true;
}

static bool read_and_complete(Reading *reading, Error *error) {
    const RecordingFlags *flags = reading->flags;
    const Reader *reader = reader_for(reading->peek);
    Recording *recording = reading->recording;
    recording->kind = reader ? reader->kind : "raw";
    if (flags->datatype && reader && reader->fixes_datatype)
        return FAIL(error, ERROR_INPUT,
                    "it is %s, which says itself how its samples are stored: leave out --format",
                    reader->kind);
    if (flags->datatype && !sample_format_parse(flags->datatype, &recording->format))
        return FAIL(error, ERROR_INPUT,
                    "there is no such --format: give cu8, ci8, ci16, cf32 or another datatype");
    if (!(reader ? reader->read : read_raw)(reading, error) ||
        !need_flag(&reading->unreadable.rate, flags->sample_rate, "--rate", error) ||
        !need_flag(&reading->unreadable.frequency, flags->frequency_hz, "--frequency", error) ||
        !need_flag(&reading->unreadable.start, flags->start_julian_date, "--start", error))
        return false;
    apply_rate(flags->sample_rate, recording);
    date_first_capture(recording);
    apply_tuning(flags, recording);
    apply_observation(&flags->observation, recording);
    if (!check_tuning(recording, error)) return false;
    join_captures(recording);
    return true;
}

bool recording_open(const char *const *paths, size_t count, const RecordingFlags *flags, Recording *recording,
                    Error *error) {
    *recording = recording_empty();
    snprintf(recording->name, sizeof recording->name, "%s",
             strcmp(*paths, "-") == 0 ? "stdin" : path_name(*paths));
    Peek peek;
    if (!peek_at(*paths, &peek, error)) return false;
    for (size_t i = 0; i < count; i++)
        if (!path_list_add(&recording->files, paths[i], error)) return false;
    Reading reading = {&peek, flags, .recording = recording};
    return read_and_complete(&reading, error) || FAIL_IN(error, "%s", input_file_name(*paths));
}
