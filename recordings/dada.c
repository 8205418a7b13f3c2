// DADA, as pulsar back ends write it: a header of "KEY value" lines, then samples. An observation may go on
// in further files, or in further such parts of one file; each says where it belongs.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "recordings/byte_stream.h"
#include "recordings/keywords.h"
#include "recordings/spelling.h"

enum { USUAL_HEADER = 4096, LONGEST_HEADER = 1 << 20 };

// The first four tell one observation from another.
static const char *const CONSTANT_KEYS[] = {"UTC_START", "SOURCE", "FREQ", "BW",   "TSAMP",
                                            "NBIT",      "NDIM",   "NPOL", "NCHAN"};

// These order or code their samples in ways of their own, of which their headers say nothing.
static const char *const ODD_INSTRUMENTS[] = {"MKBF", "MKBFRo", "CASPSR", "CPSR2", "Medusa"};

static bool has_key(const char *text, const char *key) {
    for (const char *at = text; (at = strstr(at, key)); at++)
        if ((at == text || strchr("\r\n \t", at[-1])) && strspn(at + strlen(key), " \t")) return true;
    return false;
}

static bool is_header(const char *text) {
    return has_key(text, "HDR_SIZE") || (has_key(text, "TSAMP") && has_key(text, "NBIT"));
}

static bool is_dada(const Peek *peek) {
    return is_header((const char *)peek->start);
}

static bool parse_lines(const char *text, size_t size, Keywords *header, Error *error) {
    header->count = 0;
    char *copy = allocate_text(error, "%.*s", (int)size, text);
    bool ok = copy != NULL;
    for (const char *line = copy; ok && *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, "\r\n \t");
        if (strncmp(line, "\xEF\xBB\xBF", 3) == 0) line += 3;
        size_t key = strcspn(line, "\r\n \t#");
        ok = key == 0 || keywords_add(header, line, key, line + key, strcspn(line + key, "\r\n#"), error);
    }
    free(copy);
    return ok;
}

static void print_series(const Peek *peek, FILE *stream) {
    Keywords header = {0};
    Error ignored;
    parse_lines((const char *)peek->start, USUAL_HEADER, &header, &ignored);
    bool is_placed = *keyword_text(&header, "UTC_START") && *keyword_text(&header, "OBS_OFFSET");
    fprintf(stream, "%.*s", is_placed ? path_folder_length(peek->path) : (int)strlen(peek->path), peek->path);
    for (size_t i = 0; i < 4; i++) fprintf(stream, "\n%s", keyword_text(&header, CONSTANT_KEYS[i]));
    free(header.items);
}

// The header tells its own size, so its beginning is read first.
static bool read_header(ByteStream *stream, uint64_t at, Keywords *header, uint64_t *size, Error *error) {
    *size = USUAL_HEADER;
    bool ok = true;
    for (int round = 0; ok && round < 2; round++) {
        char *text = allocate(*size + 1, 1, error);
        ok = text && byte_stream_read_at(stream, at, text, *size, error) &&
             parse_lines(text, *size, header, error) &&
             (round > 0 || keyword_count(header, "HDR_SIZE", 64, LONGEST_HEADER, size, error));
        free(text);
    }
    return ok;
}

static bool read_layout(const Keywords *header, Recording *recording, Error *error) {
    uint64_t bits = 0, parts = 1, pols = 1, channels = 1;
    for (size_t i = 0; i < COUNT_OF(ODD_INSTRUMENTS); i++)
        if (keyword_is(header, "INSTRUMENT", ODD_INSTRUMENTS[i]))
            return FAIL(error, ERROR_INPUT, "DADA from INSTRUMENT %s is not read: it has an order of its own",
                        ODD_INSTRUMENTS[i]);
    if (!keyword_count(header, "NBIT", 1, 64, &bits, error) ||
        !keyword_count(header, "NDIM", 1, 2, &parts, error) ||
        !keyword_count(header, "NPOL", 1, 2, &pols, error) ||
        !keyword_count(header, "NCHAN", 1, UINT32_MAX, &channels, error))
        return false;
    if (bits != 8)
        return FAIL(error, ERROR_INPUT, "DADA with NBIT %" PRIu64 " is not read, only with 8", bits);
    if (channels != 1)
        return FAIL(error, ERROR_INPUT,
                    "DADA with NCHAN %" PRIu64
                    " is not read: each instrument orders its channels in its own way",
                    channels);
    const char *order = keyword_text(header, "ORDER"), *polarisation = strchr(order, 'P');
    if (pols > 1 && polarisation && strchr(polarisation, 'T'))
        return FAIL(error, ERROR_INPUT, "DADA with ORDER %s is not read", order);
    if (keyword_is(header, "STATE", "Intensity") || keyword_is(header, "STATE", "PPQQ"))
        return FAIL(error, ERROR_INPUT, "its STATE is %s, which holds powers; the search needs the voltages",
                    keyword_text(header, "STATE"));
    recording->format = (SampleFormat){parts == 2, false, SIGNED, 8};
    recording->channels = 1;
    recording->frame_bits = (uint32_t)(8 * parts * pols);
    for (uint32_t i = 0; i < pols; i++) {
        Feed *feed = recording_add_feed(recording, error);
        if (!feed) return false;
        feed->first_bit = i * sample_format_bits(recording->format);
        if (pols > 1) feed->label[0] = "XY"[i];
    }
    return recording_add_extents(recording, error) != NULL;
}

static bool check_constants(const Keywords *first, const Keywords *header, Error *error) {
    for (size_t i = 0; i < COUNT_OF(CONSTANT_KEYS); i++)
        if (!keywords_agree(first, header, CONSTANT_KEYS[i], error)) return false;
    return true;
}

// FILE_SIZE is what the writer meant to write. It counts only if another header follows so many bytes.
static bool measure_part(ByteStream *stream, const Keywords *header, uint64_t file_size, Extent *part,
                         Error *error) {
    char next[USUAL_HEADER + 1] = "";
    uint64_t meant = 0;
    Error ignored;
    part->length = file_size > part->offset ? file_size - part->offset : 0;
    if (!keyword_count(header, "FILE_SIZE", 1, part->length, &meant, &ignored)) return true;
    if (!byte_stream_read_at(stream, part->offset + meant, next, USUAL_HEADER, error)) return false;
    if (is_header(next)) part->length = meant;
    return true;
}

static bool read_parts(Recording *recording, size_t file, ByteStream *stream, uint64_t size, Keywords *first,
                       Keywords *later, Error *error) {
    Extent part = {.file = file};
    for (uint64_t at = 0, header_size; at < size; at = part.offset + part.length) {
        Keywords *header = file == 0 && at == 0 ? first : later;
        part.at += part.length;
        if (!read_header(stream, at, header, &header_size, error) ||
            !(header == first ? read_layout(first, recording, error)
                              : check_constants(first, later, error)) ||
            !keyword_count(header, "OBS_OFFSET", 0, 1ULL << 53, &part.at, error))
            return false;
        if (part.at % (recording->frame_bits / 8))
            return FAIL(error, ERROR_INPUT, "its OBS_OFFSET, %" PRIu64 ", falls within a sample", part.at);
        part.offset = at + header_size;
        if (!measure_part(stream, header, size, &part, error)) return false;
        for (const Extent *other = recording->extents->items;
             recording->extents->count && other < recording->extents->items + recording->extents->count;
             other++)
            if (other->at == part.at)
                return FAIL(error, ERROR_INPUT,
                            "two parts have the OBS_OFFSET %" PRIu64 ": split them one at a time", part.at);
        if (!extents_add(recording->extents, part, error)) return false;
    }
    return true;
}

static bool read_file(Recording *recording, size_t file, Keywords *first, Error *error) {
    const char *path = recording->files.paths[file];
    Peek peek;
    ByteStream stream = {0};
    Keywords later = {0};
    bool ok = peek_at(path, &peek, error) && byte_stream_open(&stream, path, NULL, error) &&
              read_parts(recording, file, &stream, peek.size, first, &later, error);
    byte_stream_close(&stream);
    free(later.items);
    if (!ok && file > 0) error_prefix(error, "%s", path_name(path));
    return ok;
}

// FREQ is the band's centre, and real samples begin at its edge.
static bool read_tuning(const Keywords *header, Reading *reading, Capture *capture, Error *error) {
    Recording *recording = reading->recording;
    double microseconds = NAN, centre_mhz = NAN, width_mhz = NAN,
           samples_a_cycle = recording->format.is_complex ? 1 : 2;
    keyword_number(header, "TSAMP", &microseconds, &reading->unreadable.rate);
    keyword_number(header, "FREQ", &centre_mhz, &reading->unreadable.frequency);
    if (!keyword_number(header, "BW", &width_mhz, error)) return false;
    double by_width = fabs(width_mhz) * 1e6 * samples_a_cycle, rate = 1e6 / microseconds;
    recording->from.rate = isnan(rate) ? "BW" : "TSAMP";
    if (fabs(rate / by_width - 1) > 1e-3)
        recording_remark(recording,
                         "by TSAMP it has %.9g samples a second and by BW %.9g; the former is taken", rate,
                         by_width);
    else if (!isnan(by_width) && !(fabs(rate / by_width - 1) > 1e-5))
        rate = by_width; // TSAMP is rounded
    capture->sample_rate = isnan(reading->flags->sample_rate) ? rate : reading->flags->sample_rate;
    recording->is_mirrored = width_mhz < 0;
    double edge = recording->format.is_complex ? 0 : capture->sample_rate / 4;
    capture->frequency_hz = centre_mhz * 1e6 + (recording->is_mirrored ? edge : -edge);
    recording->from.frequency = edge > 0 ? "FREQ and BW" : "FREQ";
    return true;
}

static void read_start(const Keywords *header, Reading *reading, Capture *capture) {
    const char *utc = keyword_text(header, "UTC_START");
    double day = NAN, picoseconds = 0, start;
    bool has_zone;
    Error ignored;
    keyword_number(header, "MJD_START", &day, *utc ? &ignored : &reading->unreadable.start);
    keyword_number(header, "PICOSECONDS", &picoseconds, &reading->unreadable.start);
    capture->start_julian_date = MODIFIED_JULIAN_ZERO + day;
    reading->recording->from.start = *utc ? "UTC_START and OBS_OFFSET" : "MJD_START and OBS_OFFSET";
    if (!*utc) return;
    if (!moment_parse(utc, &start, &has_zone)) {
        error_set(&reading->unreadable.start, ERROR_INPUT,
                  "UTC_START is \"%s\", and must be a time such as 2026-03-01-22:15:00", utc);
        return;
    }
    if (fabs(start - capture->start_julian_date) * SECONDS_PER_DAY > 1)
        recording_remark(reading->recording, "MJD_START disagrees with UTC_START, which is taken");
    capture->start_julian_date = start + picoseconds * 1e-12 / SECONDS_PER_DAY;
}

static bool read_observation(Reading *reading, Keywords *first, Error *error) {
    Recording *recording = reading->recording;
    for (size_t file = 0; file < recording->files.count; file++)
        if (!read_file(recording, file, first, error)) return false;
    Capture *capture = recording_add_capture(recording, error);
    if (!capture || !read_tuning(first, reading, capture, error)) return false;
    read_start(first, reading, capture);
    keywords_observe(first, (ObservationKeys){"SOURCE", "TELESCOPE", "RA", "DEC"}, recording);
    if (!recording_span_extents(recording, error)) return false;
    size_t earliest = recording->extents->count ? recording->extents->items->file : 0;
    snprintf(recording->name, sizeof recording->name, "%s", path_name(recording->files.paths[earliest]));
    return true;
}

static bool read_dada(Reading *reading, Error *error) {
    Keywords first = {0};
    bool ok = read_observation(reading, &first, error);
    free(first.items);
    return ok;
}

const Reader DADA_READER = {"DADA", is_dada, read_dada, print_series, true};
