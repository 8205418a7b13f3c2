#include "recordings/sigmf_meta.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "recordings/lenient_json.h"
#include "recordings/spelling.h"

enum { MAX_CHANNELS = 65535 };

static const double LARGEST_COUNT = 0x1p62;
static const char FROM_METADATA[] = "its metadata";

// Where the captures lie in the dataset, so far.
typedef struct {
    uint64_t first_index;  // the number that the metadata gives the dataset's first sample
    uint64_t header_bytes; // of all the captures together
    uint64_t end;          // the offset of the trailing bytes
} Dataset;

// A null is as good as nothing.
static const json_t *field(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool bad_field(const json_t *value, const char *key, const char *wanted, Error *error) {
    if (json_is_string(value))
        return FAIL(error, ERROR_INPUT, "%s is \"%.60s\", and must be %s", key, json_string_value(value),
                    wanted);
    if (json_is_number(value))
        return FAIL(error, ERROR_INPUT, "%s is %.15g, and must be %s", key, json_number_value(value), wanted);
    return FAIL(error, ERROR_INPUT, "%s %s %s", key, value ? "must be" : "is missing: it must be", wanted);
}

// The getters leave their result alone if the field is absent.
static bool get_number(const json_t *object, const char *key, double *number, Error *error) {
    const json_t *value = field(object, key);
    if (json_is_number(value)) *number = json_number_value(value);
    if (!value || json_is_number(value)) return true;
    return (json_is_string(value) && text_to_number(json_string_value(value), number)) ||
           bad_field(value, key, "a number", error);
}

static bool get_count(const json_t *object, const char *key, uint64_t *count, Error *error) {
    double number = NAN;
    if (!get_number(object, key, &number, error)) return false;
    if (isnan(number)) return true;
    if (number < 0 || number > LARGEST_COUNT || number != floor(number))
        return bad_field(field(object, key), key, "a whole number from 0 to 2^62", error);
    *count = (uint64_t)number;
    return true;
}

// SigMF asks for a Z. Python's isoformat() leaves it out, and most often of a local time.
static void get_time(const json_t *object, double *julian_date, Reading *reading) {
    const char *key = "core:datetime";
    const json_t *value = field(object, key);
    bool has_zone = true;
    if (value && !(json_is_string(value) && moment_parse(json_string_value(value), julian_date, &has_zone))) {
        *julian_date = NAN;
        bad_field(value, key, "a time such as 2026-03-01T22:15:00Z", &reading->unreadable.start);
        error_prefix(&reading->unreadable.start, "capture %zu", reading->recording->capture_count);
    }
    reading->recording->start_is_unsure |= !has_zone;
}

// SigMF has one rate, but programs that change it note that in fields of their own.
static void get_own_rate(const json_t *object, double *rate, Reading *reading) {
    for (void *at = json_object_iter((json_t *)object); at;
         at = json_object_iter_next((json_t *)object, at)) {
        const char *key = json_object_iter_key(at), *colon = strchr(key, ':');
        if (colon && strcmp(colon, ":sample_rate") == 0)
            get_number(object, key, rate, &reading->unreadable.rate);
    }
}

static bool read_format(const json_t *global, Reading *reading, Error *error) {
    Recording *recording = reading->recording;
    const json_t *datatype = field(global, "core:datatype");
    if (!reading->flags->datatype &&
        (!json_is_string(datatype) || !sample_format_parse(json_string_value(datatype), &recording->format)))
        return bad_field(datatype, "core:datatype", "a datatype such as cf32_le, ci16_be or ru8", error);
    uint64_t channels = 1;
    if (!get_count(global, "core:num_channels", &channels, error)) return false;
    if (channels < 1 || channels > MAX_CHANNELS)
        return bad_field(field(global, "core:num_channels"), "core:num_channels", "from 1 to 65535", error);
    recording->channels = (uint32_t)channels;
    return recording_interleave(recording, error);
}

// A GeoJSON point: longitude, latitude and perhaps the height.
static void read_site(const json_t *object, Recording *recording) {
    const json_t *point = field(field(object, "core:geolocation"), "coordinates");
    const json_t *longitude = json_array_get(point, 0), *latitude = json_array_get(point, 1);
    Observatory site = {json_number_value(latitude), json_number_value(longitude),
                        json_number_value(json_array_get(point, 2))};
    if (!json_is_number(longitude) || !json_is_number(latitude) || fabs(site.latitude) > 90 ||
        fabs(site.longitude) > 180 || fabs(site.metres) > 1e4)
        return;
    recording->observation.site = site;
    recording->from.site = FROM_METADATA;
}

static bool find_dataset(const json_t *global, DatasetFinder finder, Recording *recording, Dataset *dataset,
                         Error *error) {
    const json_t *named = field(global, "core:dataset");
    const char *name = json_string_value(named);
    // A stranger's metadata must not send us reading in other folders.
    if (named && (!name || !*name || strpbrk(name, "/\\")))
        return bad_field(named, "core:dataset", "the name of a file beside the metadata", error);
    if (!named && json_is_true(field(global, "core:metadata_only")))
        return FAIL(error, ERROR_INPUT, "core:metadata_only is true, so there are no samples to split");

    uint64_t size, trailing = 0;
    if (!get_count(global, "core:trailing_bytes", &trailing, error) ||
        !get_count(global, "core:offset", &dataset->first_index, error) ||
        !finder.find(finder.context, name, recording, &size, error))
        return false;
    if (trailing > size)
        return FAIL(error, ERROR_INPUT,
                    "core:trailing_bytes is %" PRIu64 ", but the dataset has only %" PRIu64, trailing, size);
    dataset->end = size - trailing;
    return true;
}

static bool read_capture(const json_t *object, Reading *reading, Error *error) {
    Recording *recording = reading->recording;
    bool is_first = recording->capture_count == 0;
    Capture *capture = recording_add_capture(recording, error);
    if (!capture) return false;
    if (!is_first && !field(object, "core:sample_start"))
        return bad_field(NULL, "core:sample_start", "a whole number", error);

    uint64_t global_index = UINT64_MAX;
    if (!get_count(object, "core:sample_start", &capture->first_sample, error) ||
        !get_count(object, "core:global_index", &global_index, error))
        return false;
    if (!get_number(object, "core:frequency", &capture->frequency_hz, &reading->unreadable.frequency))
        error_prefix(&reading->unreadable.frequency, "capture %zu", recording->capture_count);
    get_time(object, &capture->start_julian_date, reading);
    get_own_rate(object, &capture->sample_rate, reading);
    if (is_first) read_site(object, recording);
    if (!is_first && capture->first_sample < capture[-1].first_sample)
        return FAIL(error, ERROR_INPUT, "core:sample_start goes back: sort the captures by it");
    if (global_index != UINT64_MAX)
        capture->lost_samples = (double)((int64_t)global_index - (int64_t)capture->first_sample);
    else if (!is_first)
        capture->lost_samples = capture[-1].lost_samples;
    return true;
}

// Each capture runs up to the next, and the last to the end of the dataset.
static bool place_capture(const json_t *object, size_t index, Dataset *dataset, Recording *recording,
                          Error *error) {
    Capture *capture = &recording->captures[index];
    uint64_t header_bytes = 0, frame_size = recording->frame_bits / 8;
    if (!get_count(object, "core:header_bytes", &header_bytes, error)) return false;
    dataset->header_bytes += header_bytes;

    bool is_last = index + 1 == recording->capture_count;
    uint64_t skipped = capture->first_sample - dataset->first_index;
    uint64_t room = dataset->header_bytes <= dataset->end ? dataset->end - dataset->header_bytes : 0;
    uint64_t needed = is_last ? skipped : capture[1].first_sample - dataset->first_index;
    if (dataset->header_bytes > dataset->end || needed > room / frame_size)
        return FAIL(error, ERROR_INPUT,
                    "it reaches past the %" PRIu64 " samples of the dataset, which may be cut short",
                    room / frame_size);
    capture->sample_count = (is_last ? room / frame_size : needed) - skipped;
    if (index > 0) capture->position = capture[-1].position + capture[-1].sample_count;
    if (is_last && room % frame_size)
        recording_remark(recording,
                         "the dataset ends within a sample: it is cut short, or core:datatype is wrong");
    return recording_append(recording, dataset->header_bytes + skipped * frame_size,
                            capture->sample_count * frame_size, error);
}

static bool read_captures(const json_t *captures, Dataset *dataset, Reading *reading, Error *error) {
    Recording *recording = reading->recording;
    if (captures && !json_is_array(captures)) return bad_field(captures, "captures", "a list", error);
    size_t count = json_array_size(captures) ? json_array_size(captures) : 1; // an empty list implies one
    for (size_t i = 0; i < count; i++) {
        const json_t *object = json_array_get(captures, i);
        if (object && !json_is_object(object)) return bad_field(object, "each capture", "an object", error);
        if (!read_capture(object, reading, error)) return FAIL_IN(error, "capture %zu", i + 1);
    }
    // Indices should include core:offset, but some programs count from 0 all the same.
    if (recording->captures[0].first_sample < dataset->first_index) dataset->first_index = 0;
    for (size_t i = 0; i < count; i++)
        if (!place_capture(json_array_get(captures, i), i, dataset, recording, error))
            return FAIL_IN(error, "capture %zu", i + 1);
    return true;
}

static void read_rate(const json_t *global, Reading *reading) {
    Recording *recording = reading->recording;
    double rate = NAN, *first = &recording->captures->sample_rate;
    get_number(global, "core:sample_rate", &rate, &reading->unreadable.rate);
    if (isnan(*first)) *first = rate;
    if (!isnan(rate) && *first != rate)
        recording_remark(recording,
                         "core:sample_rate is %.12g, but capture 1 gives its own, %.12g, which is taken",
                         rate, *first);
    for (size_t i = 1; i < recording->capture_count; i++)
        if (fabs(recording->captures[i].sample_rate - *first) > 0) {
            recording_remark(recording, "the sample rate changes to %.12g at capture %zu, and is followed",
                             recording->captures[i].sample_rate, i + 1);
            return;
        }
}

static bool read_root(const json_t *root, DatasetFinder finder, Reading *reading, Error *error) {
    const json_t *global = field(root, "global");
    if (!json_is_object(global))
        return FAIL(error, ERROR_INPUT,
                    "it has no \"global\" object, so it is not the metadata of a SigMF recording%s",
                    field(root, "collection") ? " but a collection, which only lists some" : "");
    Recording *recording = reading->recording;
    recording->from = (Provenance){FROM_METADATA, FROM_METADATA, .start = FROM_METADATA};
    read_site(global, recording);
    Dataset dataset = {0};
    if (!read_format(global, reading, error) || !find_dataset(global, finder, recording, &dataset, error) ||
        !read_captures(field(root, "captures"), &dataset, reading, error))
        return false;
    read_rate(global, reading);
    return true;
}

bool sigmf_parse(Bytes text, DatasetFinder finder, Reading *reading, Error *error) {
    json_t *root = lenient_json_parse(text, error);
    bool ok = root && read_root(root, finder, reading, error);
    json_decref(root);
    return ok;
}
