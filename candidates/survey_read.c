// Fills a survey from folders, files and the assimilator's database.
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/os/files.h"
#include "candidates/parallel.h"
#include "candidates/survey.h"
#include "config.h"
#include "validator/stored.h"
#include "workunits/header_compose.h"

// A result, a workunit, or both of one name.
typedef struct {
    const char *result, *workunit;
} Files;

typedef struct {
    Survey *survey;
    PathList results, workunits;
    Files *pairs;
    size_t pair_count;
} Reading;

static bool append_files(const char *folder, const char *suffix, PathList *list, Error *error) {
    PathList found;
    bool done = folder_list(folder, suffix, &found, error);
    for (size_t i = 0; done && i < found.count; i++) done = path_list_add(list, found.paths[i], error);
    path_list_free(&found);
    return done;
}

static bool list_folder(Reading *reading, const char *folder, Error *error) {
    static const char *const inner_folders[] = {"", "results", "workunits"};
    size_t before = reading->results.count + reading->workunits.count;
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(inner_folders); i++) {
        char *path =
            allocate_text(error, "%s%s%s", folder, i ? folder_separator(folder) : "", inner_folders[i]);
        done = path && (!is_folder(path) || (append_files(path, ".sah", &reading->results, error) &&
                                             append_files(path, ".wu", &reading->workunits, error)));
        free(path);
    }
    return done && (reading->results.count + reading->workunits.count > before ||
                    FAIL(error, ERROR_INPUT, "%s: there are no .sah files or .wu files in it", folder));
}

static int compare_stems(const char *a, const char *a_suffix, const char *b, const char *b_suffix) {
    a = path_name(a), b = path_name(b);
    size_t a_length = name_stem_length(a, a_suffix), b_length = name_stem_length(b, b_suffix);
    int order = strncmp(a, b, a_length < b_length ? a_length : b_length);
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

static int by_stem(const void *first, const void *second, void *suffix) {
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    int order = compare_stems(a, suffix, b, suffix);
    return order ? order : strcmp(a, b);
}

// Files of one name in several folders pair off in the order of their paths.
static bool pair_files(Reading *reading, Error *error) {
    PathList *results = &reading->results, *workunits = &reading->workunits;
    reading->pairs = allocate(results->count + workunits->count, sizeof(Files), error);
    if (!reading->pairs) return false;
    if (results->count) qsort_r(results->paths, results->count, sizeof(char *), by_stem, ".sah");
    if (workunits->count) qsort_r(workunits->paths, workunits->count, sizeof(char *), by_stem, ".wu");
    for (size_t r = 0, w = 0; r < results->count || w < workunits->count;) {
        int order = r == results->count ? 1 : -1;
        if (r < results->count && w < workunits->count)
            order = compare_stems(results->paths[r], ".sah", workunits->paths[w], ".wu");
        reading->pairs[reading->pair_count++] =
            (Files){order <= 0 ? results->paths[r++] : NULL, order >= 0 ? workunits->paths[w++] : NULL};
    }
    return true;
}

typedef struct {
    Workunit workunit; // of a result, only the header
    Result result;
    bool was_read;
    Error error;
} Contents;

static void read_files(void *context, size_t index, void *item) {
    Files files = ((const Reading *)context)->pairs[index];
    Contents *contents = item;
    contents->was_read = files.result ? result_read(files.result, &contents->workunit.header,
                                                    &contents->result, &contents->error)
                                      : workunit_read(files.workunit, &contents->workunit, &contents->error);
}

// Only a lack of memory stops the reading.
static bool add_or_leave_out(Survey *survey, const Header *header, const Result *result, Files files,
                             Error *error) {
    if (survey_add(survey, header, result, files.result, files.workunit, error)) return true;
    if (error->kind != ERROR_INPUT) return false;
    error_prefix(error, "%s", files.result ? files.result : header->name);
    survey_leave_out(survey, error);
    return true;
}

static bool add_files(void *context, size_t index, void *item, Error *error) {
    const Reading *reading = context;
    Files files = reading->pairs[index];
    Contents *contents = item;
    if (!contents->was_read) {
        survey_leave_out(reading->survey, &contents->error);
        return true;
    }
    bool done = add_or_leave_out(reading->survey, &contents->workunit.header,
                                 files.result ? &contents->result : NULL, files, error);
    workunit_free(&contents->workunit);
    result_free(&contents->result);
    return done;
}

#ifdef HAVE_SQLITE
// A signal that the usual thresholds would not pass shows that they were lowered, and its odds with them.
static void lower_thresholds(Settings *settings, const Result *result) {
    for (const Signal *one = result->signals; one < result->signals + result->count; one++) {
        if (one->kind == TRIPLET && one->peak_power < 0.9 * settings->triplet_thresh)
            settings->triplet_thresh = floor(one->peak_power);
        if (one->kind != GAUSSIAN) continue;
        if (one->null_chisqr < 0.9 * settings->gauss_null_chi_sq_thresh)
            settings->gauss_null_chi_sq_thresh = floor(4 * one->null_chisqr) / 4;
        if (one->peak_power < 0.9 * settings->gauss_peak_power_thresh * one->mean_power)
            settings->gauss_peak_power_thresh = floor(2 * one->peak_power / one->mean_power) / 2;
    }
}

// Release 1.0.0 stored no settings, so the odds are those of SETI@home's usual search.
static bool add_without_header(Survey *survey, const StoredResult *stored, Error *error) {
    const Header *known = &stored->file.header;
    Header usual;
    if (!header_init_default(&usual, error)) return false;
    header_resize(&usual, known->sample_count);
    Header header = *known;
    header.settings = usual.settings;
    lower_thresholds(&header.settings, &stored->file.result);
    header.ifft_len = 1;
    header.beam_width = usual.beam_width;
    header.receiver_mhz = known->center_hz / 1e6;
    bool done = add_or_leave_out(survey, &header, &stored->file.result, (Files){0}, error);
    header_free(&usual);
    return done;
}

static bool add_stored(void *survey, StoredResult *stored, Error *error) {
    if (!stored->has_header) return add_without_header(survey, stored, error);
    Files files = {stored->result_path, stored->result_path ? stored->workunit_path : NULL};
    return add_or_leave_out(survey, &stored->file.header, &stored->file.result, files, error);
}

static bool count_failure(void *survey, const char *name, Error *error) {
    (void)name, (void)error;
    ((Survey *)survey)->unplaced++;
    return true;
}
#endif

static bool has_suffix(const char *path, const char *suffix) {
    return name_stem_length(path, suffix) < name_stem_length(path, "");
}

static bool take_place(Reading *reading, const char *place, Error *error) {
    FileStatus status;
    if (!file_status(place, &status))
        return FAIL(error, ERROR_INPUT, "%s: there is no such folder or file", place);
    if (status.kind == FILE_FOLDER) return list_folder(reading, place, error);
    if (has_suffix(place, ".sah")) return path_list_add(&reading->results, place, error);
    if (has_suffix(place, ".wu")) return path_list_add(&reading->workunits, place, error);
#ifdef HAVE_SQLITE
    if (is_database(place))
        return stored_results_read(place, (StoredVisitor){add_stored, count_failure, reading->survey}, error);
    return FAIL(error, ERROR_INPUT, "%s is not a folder of results, a .sah file or a database", place);
#else
    return FAIL(error, ERROR_INPUT, "%s is not a folder of results, and this build cannot read a database",
                place);
#endif
}

bool survey_read(Survey *survey, const char *const *places, size_t count, Error *error) {
    Reading reading = {.survey = survey};
    bool done = true;
    for (size_t i = 0; done && i < count; i++) done = take_place(&reading, places[i], error);
    if (done && reading.workunits.count && !reading.results.count && !survey->workunit_count)
        done =
            FAIL(error, ERROR_INPUT, "%s: there are no .sah files in it; starsift run makes them", places[0]);
    done = done && pair_files(&reading, error) &&
           loop_in_parallel((Loop){reading.pair_count, &reading, sizeof(Contents), read_files, add_files},
                            error);
    free(reading.pairs);
    path_list_free(&reading.results);
    path_list_free(&reading.workunits);
    return done;
}
