#include "cli/inspect/annotations.h"

#include "config.h"

#ifdef HAVE_JANSSON
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "workunits/signal.h"

// Seconds into the workunit, and true frequencies.
typedef struct {
    double begin, end, low_hz, high_hz;
} Box;

static double clamped(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

static Box box_around(const Header *header, const Signal *signal) {
    const Origin *origin = &header->origin;
    double middle = signal_seconds(header, signal);
    double seconds = signal_time_watched(header, signal), duration = header_duration(header);
    // A result's times are good to some milliseconds only, but a spectrum's place is known exactly.
    if (signal->kind == SPIKE || signal->kind == AUTOCORR) middle = (floor(middle / seconds) + 0.5) * seconds;
    double width = header->sample_rate / signal->fft_len + fabs(signal->chirp_rate) * seconds + signal->width;
    if (signal->kind == AUTOCORR) width = INFINITY;
    Band band = {origin->low_hz, origin->high_hz};
    if (signal->kind == TRACK)
        band = (Band){header_lowest_hz(header), header_lowest_hz(header) + header->sample_rate};
    return (Box){
        .begin = clamped(middle - seconds / 2, 0, duration),
        .end = clamped(middle + seconds / 2, 0, duration),
        .low_hz = clamped(signal->detection_freq - width / 2, band.low_hz, band.high_hz),
        .high_hz = clamped(signal->detection_freq + width / 2, band.low_hz, band.high_hz),
    };
}

static json_int_t sample_at(const Header *header, double seconds) {
    return llround(header->origin.first_sample +
                   header->origin.sample_count * seconds / header_duration(header));
}

static double as_recorded(const Origin *origin, double true_hz) {
    return origin->capture_hz + (true_hz - origin->tuned_hz) / origin->scale;
}

static bool append(json_t *list, json_t *item, Error *error) {
    return json_array_append_new(list, item) == 0 ||
           FAIL(error, ERROR_INPUT, "a number in it is out of all range");
}

static bool annotate(Annotations *all, const Header *header, Box box, const char *label, const char *comment,
                     Error *error) {
    json_int_t start = sample_at(header, box.begin);
    double one_edge = as_recorded(&header->origin, box.low_hz),
           other_edge = as_recorded(&header->origin, box.high_hz);
    json_t *annotation =
        json_pack("{sI sI sf sf ss ss ss}", "core:sample_start", start, "core:sample_count",
                  sample_at(header, box.end) - start, "core:freq_lower_edge", fmin(one_edge, other_edge),
                  "core:freq_upper_edge", fmax(one_edge, other_edge), "core:label", label, "core:comment",
                  comment, "core:generator", "starsift");
    return append(all->annotations, annotation, error);
}

static bool annotate_signal(Annotations *all, const Header *header, const Signal *signal, Error *error) {
    if (signal_is_in_margin(signal, &header->origin)) return true;
    char *comment = allocate_text(error, "power %.4g at %.3f Hz, drifting %+.4f Hz/s, FFT length %u, in %s",
                                  signal->peak_power, signal->detection_freq, signal->chirp_rate,
                                  signal->fft_len, header->name);
    bool ok = comment && annotate(all, header, box_around(header, signal), signal_kind_name(signal->kind),
                                  comment, error);
    free(comment);
    return ok;
}

static bool add_capture(Annotations *all, const Origin *origin, Error *error) {
    json_t *capture = json_pack("{sI sf}", "core:sample_start", (json_int_t)origin->capture_start,
                                "core:frequency", origin->capture_hz);
    for (size_t i = json_array_size(all->captures); i-- > 0;)
        if (json_equal(json_array_get(all->captures, i), capture)) {
            json_decref(capture);
            return true;
        }
    return append(all->captures, capture, error);
}

bool annotations_add(Annotations *all, const Header *header, const Result *result, Error *error) {
    const Origin *origin = &header->origin;
    if (!origin_is_known(origin))
        return FAIL(error, ERROR_INPUT,
                    "its workunit was not made by `starsift split`, so there is no recording to annotate");
    if (!origin_is_known(&all->first)) *all = (Annotations){*origin, json_array(), json_array()};
    if (strcmp(origin->recording, all->first.recording) != 0)
        return FAIL(error, ERROR_INPUT, "it comes from %s, not %s: annotate one recording at a time",
                    origin->recording, all->first.recording);

    for (size_t i = 0; i < result->count; i++)
        if (!annotate_signal(all, header, &result->signals[i], error)) return false;
    Box whole = {0, header_duration(header), origin->low_hz, origin->high_hz};
    return add_capture(all, origin, error) &&
           (!result->overflow ||
            annotate(all, header, whole, "overflow", "the search stopped early: too many signals", error));
}

// By start, as SigMF asks, and then by frequency.
static int compare_places(const void *one, const void *other) {
    static const char *const keys[] = {"core:sample_start", "core:freq_lower_edge"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double gap = json_number_value(json_object_get(*(json_t *const *)one, keys[i])) -
                     json_number_value(json_object_get(*(json_t *const *)other, keys[i]));
        if (gap != 0) return gap < 0 ? -1 : 1;
    }
    return 0;
}

static json_t *sorted(const json_t *list, Error *error) {
    size_t count = json_array_size(list);
    json_t **items = allocate(count, sizeof *items, error);
    if (!items) return NULL;
    for (size_t i = 0; i < count; i++) items[i] = json_array_get(list, i);
    qsort(items, count, sizeof *items, compare_places);
    json_t *in_order = json_array();
    for (size_t i = 0; i < count; i++) json_array_append(in_order, items[i]);
    free(items);
    return in_order;
}

// SigMF has no name for 24 bits, or for fewer than 8. The next wider type holds the same numbers.
static const char *sigmf_datatype(const char *datatype) {
    static const char *const wider[][2] = {
        {"ci24_le", "ci32_le"}, {"ri24_le", "ri32_le"}, {"ci24_be", "ci32_be"}, {"ri24_be", "ri32_be"}};
    for (size_t i = 0; i < COUNT_OF(wider); i++)
        if (strcmp(datatype, wider[i][0]) == 0) return wider[i][1];
    if (strlen(datatype) == 3 && datatype[2] != '8') return datatype[0] == 'c' ? "ci8" : "ri8";
    return datatype;
}

bool annotations_finish(Annotations *all, FILE *stream, Error *error) {
    if (!origin_is_known(&all->first)) return true;
    json_t *global = json_pack("{ss ss sf ss+ sb}", "core:version", "1.2.0", "core:datatype",
                               sigmf_datatype(all->first.datatype), "core:sample_rate",
                               all->first.sample_rate, "core:description", "What starsift found in ",
                               all->first.recording, "core:metadata_only", true);
    json_t *root = json_pack("{so so so}", "global", global, "captures", sorted(all->captures, error),
                             "annotations", sorted(all->annotations, error));
    bool ok = root || FAIL(error, ERROR_SYSTEM, "out of memory");
    if (ok && json_dumpf(root, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0) fputc('\n', stream);
    json_decref(root);
    json_decref(all->captures);
    json_decref(all->annotations);
    return ok;
}
#else
bool annotations_add(Annotations *all, const Header *header, const Result *result, Error *error) {
    (void)all, (void)header, (void)result;
    return FAIL(error, ERROR_INPUT, "--format sigmf needs a build with the Jansson library");
}

bool annotations_finish(Annotations *all, FILE *stream, Error *error) {
    (void)all, (void)stream, (void)error;
    return true;
}
#endif
