// GUPPI RAW, as Green Bank, Parkes and Breakthrough Listen record it: blocks, each of 80-byte header cards
// and then the voltages of all its coarse channels. A scan may go on through STEM.0001.raw and further.
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/memory.h"
#include "recordings/byte_stream.h"
#include "recordings/keywords.h"

enum { CARD = 80, KEY = 8, MOST_CARDS = 2560, DISK_SECTOR = 512, MOST_CHANNELS = 1 << 16 };

static const char SERIES_ENDING[] = ".0000.raw";

// What every block of a scan must agree in.
static const char *const CONSTANT_KEYS[] = {"BLOCSIZE", "OBSNCHAN", "NPOL",     "NBITS",    "OVERLAP", "TBIN",
                                            "OBSFREQ",  "OBSBW",    "SRC_NAME", "STT_IMJD", "STT_SMJD"};

typedef struct {
    size_t file;
    uint64_t offset; // of its samples
    double packet;   // its PKTIDX, or NaN
} Block;

typedef struct {
    Reading *reading;
    Keywords first; // the header of the scan's first block
    char first_key[KEY];
    uint64_t block_size, times, overlap; // the latter two count samples of a channel
    Block *blocks;
    size_t count, capacity;
} Scan;

static bool is_card(const uint8_t *card) {
    for (size_t i = 0; i < CARD; i++)
        if (card[i] < ' ' || card[i] == 0x7F) return false;
    return card[KEY] == '=' || memcmp(card, "COMMENT ", KEY) == 0 || memcmp(card, "HISTORY ", KEY) == 0;
}

// FITS files have such cards too.
static bool is_guppi(const Peek *peek) {
    return is_card(peek->start) && is_card(peek->start + CARD) && is_card(peek->start + (size_t)2 * CARD) &&
           memcmp(peek->start, "SIMPLE  ", KEY) != 0;
}

// The length of the path without a number and ".raw", or 0 if it does not end so.
static size_t series_stem(const char *path) {
    size_t length = strlen(path), ending = strlen(SERIES_ENDING);
    if (length <= ending) return 0;
    const char *tail = path + length - ending;
    return *tail == '.' && strspn(tail + 1, "0123456789") == 4 && strcasecmp(tail + 5, ".raw") == 0
               ? length - ending
               : 0;
}

static void print_series(const Peek *peek, FILE *stream) {
    fprintf(stream, "%.*s", (int)(series_stem(peek->path) ? series_stem(peek->path) + 1 : strlen(peek->path)),
            peek->path);
}

// A lone file brings those that follow it.
static bool gather_files(Recording *recording, Error *error) {
    PathList *files = &recording->files, beside = {0};
    const char *first = files->paths[0];
    size_t folder_length = (size_t)path_folder_length(first), stem = series_stem(first + folder_length);
    char *folder = allocate_text(error, "%.*s.", (int)folder_length, first);
    bool ok = folder && (files->count > 1 || stem == 0 || folder_list(folder, ".raw", &beside, error));
    for (size_t i = 0; ok && i < beside.count; i++) {
        const char *name = path_name(beside.paths[i]);
        if (series_stem(name) != stem || strncmp(name, first + folder_length, stem) != 0 ||
            strcmp(name, first + folder_length) <= 0)
            continue;
        char *path = allocate_text(error, "%.*s%s", (int)folder_length, first, name);
        ok = path && path_list_add(files, path, error);
        free(path);
    }
    path_list_sort(files);
    snprintf(recording->name, sizeof recording->name, "%s", path_name(files->paths[0]));
    path_list_free(&beside);
    free(folder);
    return ok;
}

// A value is in quotes, or ends where a comment begins.
static bool add_card(Keywords *header, const char *card, Error *error) {
    const char *value = card + KEY + 1 + strspn(card + KEY + 1, " ");
    bool is_quoted = *value == '\'';
    value += is_quoted;
    return card[KEY] != '=' ||
           keywords_add(header, card, KEY, value, strcspn(value, is_quoted ? "'" : "/"), error);
}

// Leaves the stream after the END card. `*is_whole` is false if the file ends before that.
static bool read_header(ByteStream *stream, Keywords *header, bool *is_whole, Error *error) {
    header->count = 0;
    for (size_t i = 0; i < MOST_CARDS; i++) {
        char card[CARD + 1] = "";
        size_t got;
        if (!byte_stream_read(stream, card, CARD, &got, error)) return false;
        *is_whole = got == CARD;
        if (!*is_whole || memcmp(card, "END     ", KEY) == 0) return true;
        if (strspn(card, " ") == CARD) continue;
        if (!is_card((const uint8_t *)card))
            return FAIL(error, ERROR_INPUT,
                        "it is damaged at byte %" PRIu64 ", where a GUPPI header card should be",
                        stream->position - CARD);
        if (!add_card(header, card, error)) return false;
    }
    return FAIL(error, ERROR_INPUT, "a GUPPI header has no END within the limit of %d cards", MOST_CARDS);
}

static bool add_feeds(const Scan *scan, uint32_t antennas, uint32_t polarisations, Error *error) {
    Recording *recording = scan->reading->recording;
    for (uint32_t i = 0; i < antennas * polarisations; i++) {
        Feed *feed = recording_add_feed(recording, error);
        if (!feed) return false;
        uint32_t antenna = i / polarisations, first_channel = antenna * recording->channels;
        feed->skip = first_channel * recording->channel_skip;
        feed->first_bit = first_channel * recording->channel_bits +
                          i % polarisations * sample_format_bits(recording->format);
        // Which hand a circular feed gives first is the receiver's own affair.
        const char *names = keyword_is(&scan->first, "FD_POLN", "CIRC") ? "AB" : "XY";
        if (antennas > 1) snprintf(feed->label, sizeof feed->label, "%u", (uint16_t)antenna);
        if (polarisations > 1) feed->label[strlen(feed->label)] = names[i % polarisations];
    }
    return true;
}

static bool refuse_variant(const Keywords *header, Error *error) {
    const char *mode = keyword_text(header, "OBS_MODE"), *packets = keyword_text(header, "PKTFMT");
    if (strcasecmp(mode, "PSR") == 0 || strcasecmp(mode, "SEARCH") == 0 || strcasecmp(mode, "FOLD") == 0)
        return FAIL(error, ERROR_INPUT,
                    "its OBS_MODE is %s, which holds powers; the search needs RAW voltages", mode);
    if (strcasecmp(packets, "VDIF") == 0)
        return FAIL(error, ERROR_INPUT, "GUPPI RAW with PKTFMT = VDIF is not read");
    const char *type = keyword_text(header, "DATATYPE");
    return !*type || strcasecmp(type, "INTEGER") == 0 ||
           FAIL(error, ERROR_INPUT, "GUPPI RAW with DATATYPE = %s is not read", type);
}

// Slowest first, a block has antenna, channel, time and polarisation; or time comes before them all.
static bool read_layout(Scan *scan, Error *error) {
    const Keywords *header = &scan->first;
    Recording *recording = scan->reading->recording;
    uint64_t all_channels = 0, pols = 0, bits = 0, antennas = 1, time_first = 0;
    if (!refuse_variant(header, error) ||
        !keyword_count(header, "BLOCSIZE", 1, 1ULL << 40, &scan->block_size, error) ||
        !keyword_count(header, "OBSNCHAN", 1, MOST_CHANNELS, &all_channels, error) ||
        !keyword_count(header, "NPOL", 1, 4, &pols, error) ||
        !keyword_count(header, "NBITS", 0, 64, &bits, error) ||
        !keyword_count(header, "NANTS", 1, MIN(all_channels, 1024), &antennas, error) ||
        !keyword_count(header, "OVERLAP", 0, 1ULL << 40, &scan->overlap, error) ||
        !keyword_count(header, "CHANMAJ", 0, 1, &time_first, error))
        return false;
    bits = bits ? bits : 8;
    if (pols == 3 || (bits != 2 && bits != 4 && bits != 8 && bits != 16))
        return FAIL(error, ERROR_INPUT,
                    "GUPPI RAW with NBITS = %" PRIu64 " and NPOL = %" PRIu64 " is not read", bits, pols);
    pols = MIN(pols, 2);
    time_first |= keyword_is(header, "PKTFMT", "SIMPLE");
    uint64_t sample_bits = 2 * bits * pols;
    recording->format = (SampleFormat){true, false, bits < 8 ? GUPPI_PACKED : SIGNED, (uint32_t)bits};
    recording->channels = (uint32_t)(all_channels / antennas);
    recording->frame_bits = (uint32_t)(time_first ? sample_bits * all_channels : sample_bits);
    recording->channel_bits = (uint32_t)(time_first ? sample_bits : 0);
    recording->channel_skip = time_first ? 0 : scan->block_size / all_channels;
    scan->times = scan->block_size * 8 / (sample_bits * all_channels);
    if (all_channels % antennas || scan->times * sample_bits * all_channels != scan->block_size * 8 ||
        scan->overlap >= scan->times || scan->times * recording->frame_bits % 8 ||
        scan->overlap * recording->frame_bits % 8)
        return FAIL(error, ERROR_INPUT,
                    "its BLOCSIZE, %" PRIu64 ", does not fit its OBSNCHAN, NANTS, NPOL, NBITS and OVERLAP",
                    scan->block_size);
    return add_feeds(scan, (uint32_t)antennas, (uint32_t)pols, error);
}

static bool check_constants(const Keywords *first, const Keywords *header, Error *error) {
    for (size_t i = 0; i < COUNT_OF(CONSTANT_KEYS); i++)
        if (!keywords_agree(first, header, CONSTANT_KEYS[i], error)) return false;
    return true;
}

static uint64_t whole_sectors(uint64_t bytes) {
    return (bytes + DISK_SECTOR - 1) / DISK_SECTOR * DISK_SECTOR;
}

// With DIRECTIO, writers pad the header to whole sectors, or the file so far, or add a sector that is not
// needed; and some pad the samples too. Where the next header begins shows which.
static bool skip_padding(const Scan *scan, ByteStream *stream, uint64_t header_at, uint64_t size,
                         uint64_t *samples_at, uint64_t *next, Error *error) {
    uint64_t usual = header_at + whole_sectors(stream->position - header_at);
    const uint64_t choices[][2] = {
        {usual, usual + scan->block_size},
        {whole_sectors(stream->position), whole_sectors(stream->position) + scan->block_size},
        {usual, whole_sectors(usual + scan->block_size)},
        {usual + DISK_SECTOR, usual + DISK_SECTOR + scan->block_size},
        {stream->position, stream->position + scan->block_size},
    };
    size_t chosen = 0;
    for (size_t i = COUNT_OF(choices); i-- > 0;) {
        char key[KEY];
        if (!byte_stream_read_at(stream, choices[i][1], key, KEY, error)) return false;
        if (memcmp(key, scan->first_key, KEY) == 0 || choices[i][1] == size) chosen = i;
    }
    *samples_at = choices[chosen][0];
    *next = choices[chosen][1];
    return true;
}

static bool add_block(Scan *scan, Block block, Error *error) {
    Block *blocks = reserve(scan->blocks, &scan->capacity, scan->count + 1, sizeof block, error);
    if (!blocks) return false;
    scan->blocks = blocks;
    blocks[scan->count++] = block;
    return true;
}

static bool read_blocks(Scan *scan, size_t file, ByteStream *stream, uint64_t size, Keywords *header,
                        Error *error) {
    Recording *recording = scan->reading->recording;
    for (uint64_t at = 0, next; at < size; at = next) {
        bool is_whole, is_first = file == 0 && at == 0;
        Keywords *own = is_first ? &scan->first : header;
        if (is_first && !byte_stream_read_at(stream, 0, scan->first_key, KEY, error)) return false;
        if (!byte_stream_move_to(stream, at, error) || !read_header(stream, own, &is_whole, error))
            return false;
        if (is_first && !is_whole) return FAIL(error, ERROR_INPUT, "it ends within its first GUPPI header");
        Block block = {file, stream->position, NAN};
        uint64_t padded = 0;
        if (is_whole && (!(is_first ? read_layout(scan, error) : check_constants(&scan->first, own, error)) ||
                         !keyword_count(own, "DIRECTIO", 0, UINT32_MAX, &padded, error) ||
                         !keyword_number(own, "PKTIDX", &block.packet, error)))
            return FAIL_IN(error, "the block at byte %" PRIu64, at);
        next = block.offset + scan->block_size;
        if (padded && !skip_padding(scan, stream, at, size, &block.offset, &next, error)) return false;
        if (!is_whole || next > size) {
            recording_remark(recording, "the last block of %s is cut short, and is left out",
                             path_name(recording->files.paths[file]));
            return true;
        }
        if (!add_block(scan, block, error)) return false;
    }
    return true;
}

static bool read_file(Scan *scan, size_t file, Error *error) {
    const char *path = scan->reading->recording->files.paths[file];
    Peek peek;
    ByteStream stream = {0};
    Keywords header = {0};
    if (!peek_at(path, &peek, error)) return false;
    bool ok = (peek.size != UNTIL_THE_END || FAIL(error, ERROR_INPUT, "it is not a plain file")) &&
              (file > 0 || peek.size > 0 || FAIL(error, ERROR_INPUT, "it is empty")) &&
              byte_stream_open(&stream, path, NULL, error) &&
              read_blocks(scan, file, &stream, peek.size, &header, error);
    byte_stream_close(&stream);
    free(header.items);
    if (!ok && strcmp(path, scan->reading->peek->path) != 0) error_prefix(error, "%s", path_name(path));
    return ok;
}

// What PKTIDX goes up by in a block. It counts packets, or in some files samples. 0 if it does not count.
static double packets_a_block(const Scan *scan) {
    double least = INFINITY, stated = NAN, packet_size = NAN, times = (double)(scan->times - scan->overlap);
    Error ignored;
    keyword_number(&scan->first, "PIPERBLK", &stated, &ignored);
    keyword_number(&scan->first, "PKTSIZE", &packet_size, &ignored);
    for (size_t i = 1; i < scan->count; i++)
        least = fmin(least, fabs(scan->blocks[i].packet - scan->blocks[i - 1].packet));
    if (!(stated > 0)) stated = (double)scan->block_size * times / (double)scan->times / packet_size;
    if (scan->count < 2) return stated > 0 ? stated : times;
    if (least == INFINITY) return 0;
    // Only in a scan of very few blocks may every step have lost some.
    bool all_lose = scan->count < 4 && least != times && least > stated && least <= 8 * stated &&
                    fmod(least, stated) == 0;
    return all_lose ? stated : least;
}

// Each block but the first begins by repeating the end of the one before.
static bool place_blocks(const Scan *scan, double step, Error *error) {
    Recording *recording = scan->reading->recording;
    uint64_t run = scan->times * recording->frame_bits / 8, head = scan->overlap * recording->frame_bits / 8;
    double number = -1, lost = 0;
    for (size_t i = 0; i < scan->count; i++) {
        const Block *block = &scan->blocks[i];
        double steps = i > 0 && step > 0 ? (block->packet - block[-1].packet) / step : 1;
        if (!(steps >= 1 && steps == floor(steps) && (number + steps) * (double)run < 0x1p56))
            return FAIL(error, ERROR_INPUT,
                        "PKTIDX goes from %.15g to %.15g in %s, which is not a whole number of blocks onward",
                        block[-1].packet, block->packet, path_name(recording->files.paths[block->file]));
        number += steps;
        lost += steps - 1;
        uint64_t skipped = i > 0 ? head : 0;
        Extent extent = {(uint64_t)number * (run - head) + skipped, block->offset + skipped, run - skipped,
                         .file = block->file};
        if (!extents_add(recording->extents, extent, error)) return false;
    }
    if (lost > 0)
        recording_remark(recording, "by PKTIDX, %.0f of its %.0f blocks were lost", lost, number + 1);
    if (step == 0 && scan->count > 1)
        recording_remark(recording, "its blocks have no PKTIDX that counts, so none is taken to be lost");
    return true;
}

// TBIN is rounded, so the channels' width is the better rate where they agree.
static bool read_tuning(Scan *scan, Capture *capture, Error *error) {
    Reading *reading = scan->reading;
    Recording *recording = reading->recording;
    double seconds = NAN, width_mhz = NAN, step_mhz = NAN;
    keyword_number(&scan->first, "TBIN", &seconds, &reading->unreadable.rate);
    keyword_number(&scan->first, "OBSFREQ", &capture->frequency_hz, &reading->unreadable.frequency);
    if (!keyword_number(&scan->first, "OBSBW", &width_mhz, error)) return false;
    if (isnan(width_mhz) && !keyword_number(&scan->first, "CHAN_BW", &step_mhz, error)) return false;
    double step = (isnan(width_mhz) ? step_mhz : width_mhz / recording->channels) * 1e6;
    if (!(fabs(step) > 0 && fabs(step) < 1e10))
        return FAIL(error, ERROR_INPUT,
                    "it has no OBSBW that tells how wide its channels are, and which way they run");
    capture->frequency_hz *= 1e6;
    capture->sample_rate =
        fabs(1 / seconds / fabs(step) - 1) < 1e-6 || isnan(seconds) ? fabs(step) : 1 / seconds;
    recording->channel_step = step;
    recording->is_mirrored = step < 0;
    recording->from.rate = isnan(seconds) ? "OBSBW" : "TBIN";
    recording->from.frequency = "OBSFREQ";
    if (!isnan(reading->flags->sample_rate)) capture->sample_rate = reading->flags->sample_rate;
    if (recording->channels == 1 && fabs(capture->sample_rate / fabs(step) - 2) < 1e-3)
        return FAIL(error, ERROR_INPUT,
                    "GUPPI RAW of one real channel (TBIN is half of 1 / OBSBW) is not read");
    if (fabs(capture->sample_rate / fabs(step) - 1) > 1e-3)
        recording_remark(
            recording,
            "its channels are %.9g Hz apart by OBSBW, but sampled at %.9g Hz; both are taken as true",
            fabs(step), capture->sample_rate);
    return true;
}

// The header's time is that of the scan, which may have begun some files ago.
static void read_start(Scan *scan, double step, Capture *capture) {
    Error *fault = &scan->reading->unreadable.start;
    double day = NAN, seconds = NAN, fraction = 0, first_packet = 0, packet = 0;
    if (!keyword_number(&scan->first, "STT_IMJD", &day, fault) ||
        !keyword_number(&scan->first, "STT_SMJD", &seconds, fault) ||
        !keyword_number(&scan->first, "STT_OFFS", &fraction, fault) ||
        !keyword_number(&scan->first, "PKTSTART", &first_packet, fault) ||
        !keyword_number(&scan->first, "PKTIDX", &packet, fault) || day == 0)
        return;
    if (step > 0)
        seconds +=
            (packet - first_packet) / step * (double)(scan->times - scan->overlap) / capture->sample_rate;
    capture->start_julian_date = MODIFIED_JULIAN_ZERO + day + (seconds + fraction) / SECONDS_PER_DAY;
    scan->reading->recording->from.start = "STT_IMJD, STT_SMJD and PKTIDX";
}

static void read_observation(const Keywords *header, Recording *recording) {
    ObservingLog *observation = &recording->observation;
    double ra_degrees = NAN, dec_degrees = NAN, beam = 0;
    Error ignored;
    keywords_observe(header, (ObservationKeys){"SRC_NAME", "TELESCOP", "RA_STR", "DEC_STR"}, recording);
    keyword_number(header, "RA", &ra_degrees, &ignored);
    keyword_number(header, "DEC", &dec_degrees, &ignored);
    keyword_number(header, "BMAJ", &beam, &ignored);
    if (beam > 0 && beam <= 360) observation->beam_degrees = beam;
    if (!(ra_degrees >= 0 && ra_degrees <= 360 && fabs(dec_degrees) <= 90)) return;
    if (isnan(observation->ra_hours)) {
        observation->ra_hours = ra_degrees / 15;
        observation->dec_degrees = dec_degrees;
        recording->from.pointing = "RA and DEC";
    } else if (fabs(remainder(15 * observation->ra_hours - ra_degrees, 360)) +
                   fabs(observation->dec_degrees - dec_degrees) >
               0.05) {
        recording_remark(
            recording,
            "RA and DEC disagree with RA_STR and DEC_STR; the latter, whose units are sure, are taken");
    }
}

static bool read_scan(Scan *scan, Error *error) {
    Recording *recording = scan->reading->recording;
    if (!gather_files(recording, error)) return false;
    for (size_t file = 0; file < recording->files.count; file++)
        if (!read_file(scan, file, error)) return false;
    Capture *capture = recording_add_capture(recording, error);
    if (!capture || !read_tuning(scan, capture, error)) return false;
    double step = packets_a_block(scan);
    read_start(scan, step, capture);
    read_observation(&scan->first, recording);
    return recording_add_extents(recording, error) && place_blocks(scan, step, error) &&
           recording_span_extents(recording, error);
}

static bool read_guppi(Reading *reading, Error *error) {
    Scan scan = {.reading = reading};
    bool ok = read_scan(&scan, error);
    free(scan.first.items);
    free(scan.blocks);
    return ok;
}

const Reader GUPPI_READER = {"GUPPI RAW", is_guppi, read_guppi, print_series, true};
