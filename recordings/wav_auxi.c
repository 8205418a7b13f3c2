#include "recordings/wav_auxi.h"

#include <stdlib.h>
#include <string.h>

#include "base/input_file.h"
#include "recordings/little_endian.h"

// SpectraVue, HDSDR, SDRuno and SDR# write two Windows SYSTEMTIMEs, for the start and the end, then the
// tuning.
enum { YEAR = 0, MONTH = 2, DAY = 6, HOUR = 8, MINUTE = 10, SECOND = 12, MILLISECOND = 14, TUNING = 32 };

static void read_fields(const uint8_t *chunk, Recording *recording) {
    Capture *capture = recording->captures;
    char utc[64];
    double start;
    snprintf(utc, sizeof utc, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", little_16(chunk + YEAR),
             little_16(chunk + MONTH), little_16(chunk + DAY), little_16(chunk + HOUR),
             little_16(chunk + MINUTE), little_16(chunk + SECOND), little_16(chunk + MILLISECOND));
    if (utc_to_julian(utc, &start)) {
        capture->start_julian_date = start;
        recording->start_is_unsure = true; // some programs write UTC here, and others local time
    }
    if (little_32(chunk + TUNING) > 0) capture->frequency_hz = little_32(chunk + TUNING);
}

// 0 if there is none.
static double whole_attribute(const char *xml, const char *opening) {
    const char *at = strstr(xml, opening);
    if (!at) return 0;
    char *end;
    double value = (double)strtoull(at + strlen(opening), &end, 10);
    return *end == '"' ? value : 0;
}

// SDR Console writes XML instead, mostly as UTF-16.
static void read_xml(const uint8_t *chunk, size_t size, Capture *capture) {
    Bytes xml;
    Error ignored;
    if (!bytes_copy(&xml, chunk, size, &ignored)) return;
    // The attributes are ASCII, so dropping the zeros decodes enough, and a chunk's padding too.
    size_t kept = 0;
    for (size_t i = 0; i <= size; i++)
        if (xml.data[i] || i == size) xml.data[kept++] = xml.data[i];
    double frequency = whole_attribute(xml.data, "RadioCenterFreq=\"");
    double seconds = whole_attribute(xml.data, "UTCSeconds=\"");
    if (frequency > 0) capture->frequency_hz = frequency;
    if (seconds > 0) capture->start_julian_date = unix_to_julian(seconds);
    free(xml.data);
}

void wav_read_auxi(const uint8_t *chunk, size_t size, Recording *recording) {
    if (size < TUNING + 4) return;
    recording->from.frequency = recording->from.start = "its auxi chunk";
    bool begins_with_year = little_16(chunk) == 0 || (little_16(chunk) > 1600 && little_16(chunk) < 3000);
    if (begins_with_year)
        read_fields(chunk, recording);
    else
        read_xml(chunk, size, recording->captures);
}
