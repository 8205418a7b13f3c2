#include "candidates/coverage.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "candidates/barycentre.h"

enum {
    MOST_STRIDES = 32, // to each side of a path
    MOST_STEPS = 64,   // workunits in a stride, to each side in time
};

// An on/off cadence takes half an hour. The five kinds give drift too roughly to be followed for so long.
static const double TRACK_REACH = 1800, CLASSIC_REACH = 300, WORKUNITS_REACHED = 3;

// Without a beam to go by, pointings this many degrees apart are two places, and this near are one.
static const double SURELY_APART = 1, SURELY_TOGETHER = 0.01;

void coverage_free(Coverage *workunit) {
    free(workunit->name);
    free(workunit->recording);
    free(workunit->target);
    free(workunit->polarisation);
    free(workunit->result_path);
    free(workunit->workunit_path);
    free(workunit->notches);
}

static double degrees_between(SkyPlace a, SkyPlace b) {
    double radians = M_PI / 180, up = sin((a.dec - b.dec) * radians / 2),
           across = sin(7.5 * (a.ra - b.ra) * radians);
    double haversine = up * up + cos(a.dec * radians) * cos(b.dec * radians) * across * across;
    return 2 * asin(sqrt(fmin(haversine, 1))) / radians;
}

bool points_elsewhere(const Coverage *a, SkyPlace at_a, const Coverage *b, SkyPlace at_b) {
    bool names_differ = *a->target && *b->target && strcmp(a->target, b->target) != 0;
    if (isnan(at_a.ra) || isnan(at_b.ra)) return names_differ;
    double beam = fmaxf(a->beam, b->beam), apart = degrees_between(at_a, at_b);
    if (beam > 0) return apart > (names_differ ? 1 : 2) * beam;
    return apart > (names_differ ? SURELY_TOGETHER : SURELY_APART);
}

bool seen_elsewhere(const Survey *survey, const Detection *a, const Detection *b) {
    return points_elsewhere(&survey->workunits[a->workunit], a->place, &survey->workunits[b->workunit],
                            b->place);
}

static double stride_of(const Survey *survey, const Coverage *workunit) {
    return floor((workunit->band.low_hz + workunit->band.high_hz) / 2 / survey->stride_hz);
}

// 0 for one workunit, searched one way.
static int compare_workunits(const Survey *survey, const Coverage *a, const Coverage *b) {
    int order = ORDER(stride_of(survey, a), stride_of(survey, b));
    if (!order) order = ORDER(a->start, b->start);
    if (!order) order = ORDER(a->band.low_hz, b->band.low_hz);
    if (!order) order = strcmp(a->name, b->name);
    if (!order) order = ORDER(a->duration, b->duration);
    if (!order) order = ORDER(a->track_drift, b->track_drift);
    return order ? order : ORDER(a->classic_drift, b->classic_drift);
}

// Of twins, the one that tells most comes first.
static int by_stride_and_time(const void *first, const void *second, void *survey) {
    const Coverage *a = first, *b = second;
    int order = compare_workunits(survey, a, b);
    if (!order) order = ORDER(b->has_result, a->has_result);
    if (!order) order = ORDER(b->count, a->count);
    if (!order) order = ORDER(b->workunit_path != NULL, a->workunit_path != NULL);
    return order ? order : ORDER(a->first, b->first);
}

static void sort_workunits(Survey *survey) {
    Coverage *all = survey->workunits;
    survey->start = all->start;
    survey->stride_hz = 1;
    for (size_t i = 0; i < survey->workunit_count; i++) {
        survey->start = fmin(survey->start, all[i].start);
        survey->stride_hz = fmax(survey->stride_hz, all[i].band.high_hz - all[i].band.low_hz);
        survey->longest_duration = fmax(survey->longest_duration, all[i].duration);
    }
    qsort_r(all, survey->workunit_count, sizeof *all, by_stride_and_time, survey);
    size_t kept = 1;
    for (size_t i = 1; i < survey->workunit_count; i++) {
        if (compare_workunits(survey, &all[kept - 1], &all[i]) == 0)
            coverage_free(&all[i]);
        else
            all[kept++] = all[i];
    }
    survey->workunit_count = kept;
}

static int compare_recordings(const Coverage *a, const Coverage *b) {
    int order = strcmp(a->recording, b->recording);
    return order ? order : ORDER(a->extent.start_julian_date, b->extent.start_julian_date);
}

static int by_recording_and_time(const void *first, const void *second) {
    const Coverage *a = *(Coverage *const *)first, *b = *(Coverage *const *)second;
    int order = compare_recordings(a, b);
    if (!order) order = ORDER(a->start, b->start);
    return order ? order : ORDER(a, b);
}

// SETI@home's workunits, and release 1.0.0's, do not name their scan.
static bool continues(const Survey *survey, const Scan *scan, const Coverage *workunit) {
    const Coverage *example = &survey->workunits[scan->example];
    if (compare_recordings(example, workunit) != 0) return false;
    return workunit->extent.start_julian_date != 0 ||
           (workunit->start < scan->end + workunit->duration / 8 &&
            !points_elsewhere(example, example->place, workunit, workunit->place));
}

static void add_to_scans(Survey *survey, Coverage *workunit) {
    if (!survey->scan_count || !continues(survey, &survey->scans[survey->scan_count - 1], workunit))
        survey->scans[survey->scan_count++] = (Scan){workunit->start, workunit->start, workunit->band,
                                                     .example = (uint32_t)(workunit - survey->workunits)};
    workunit->scan = (uint32_t)survey->scan_count - 1;
    Scan *scan = &survey->scans[workunit->scan];
    const ScanExtent *stated = &workunit->extent;
    Band band = stated->high_hz > stated->low_hz && !survey->alone ? (Band){stated->low_hz, stated->high_hz}
                                                                   : workunit->band;
    scan->band = (Band){fmin(scan->band.low_hz, band.low_hz), fmax(scan->band.high_hz, band.high_hz)};
    scan->end = fmax(scan->end, workunit->start + workunit->duration);
    scan->workunit_count++;
}

static SkyPlace in_j2000(Ephemeris *ephemeris, double time, SkyPlace place) {
    double ra = place.ra, dec = place.dec;
    place_to_j2000(ephemeris, seconds_to_julian(time), &ra, &dec);
    return (SkyPlace){(float)ra, (float)dec};
}

static void place_detections(Survey *survey, Coverage *workunit, Ephemeris *ephemeris) {
    if (workunit->points_of_date) workunit->place = in_j2000(ephemeris, workunit->start, workunit->place);
    for (uint32_t i = 0; i < workunit->count; i++) {
        Detection *detection = &survey->detections[workunit->first + i];
        detection->workunit = (uint32_t)(workunit - survey->workunits);
        if (workunit->points_of_date)
            detection->place = in_j2000(ephemeris, workunit->start, detection->place);
        if (workunit->has_site && !workunit->is_undated && !isnan(detection->place.ra))
            detection->velocity = (float)barycentric_velocity(ephemeris, workunit->site,
                                                              seconds_to_julian(detection->path.time),
                                                              detection->place.ra, detection->place.dec);
    }
}

bool coverage_arrange(Survey *survey, Error *error) {
    if (survey->workunit_count == 0) return true;
    sort_workunits(survey);
    Coverage **in_time = allocate(survey->workunit_count, sizeof(Coverage *), error);
    survey->scans = in_time ? allocate(survey->workunit_count, sizeof(Scan), error) : NULL;
    if (survey->scans) {
        for (size_t i = 0; i < survey->workunit_count; i++) in_time[i] = &survey->workunits[i];
        qsort(in_time, survey->workunit_count, sizeof(Coverage *), by_recording_and_time);
    }
    Ephemeris ephemeris = {0};
    for (size_t i = 0; survey->scans && i < survey->workunit_count; i++) {
        Coverage *workunit = in_time[i];
        place_detections(survey, workunit, &ephemeris);
        add_to_scans(survey, workunit);
        survey->result_count += workunit->has_result;
        survey->track_searches += workunit->has_result && workunit->track_drift >= 0;
        survey->classic_searches += workunit->has_result && workunit->classic_drift >= 0;
    }
    free(in_time);
    return survey->scans != NULL;
}

double survey_reach(const Survey *survey, const Detection *detection) {
    bool is_precise = detection->path.kind == TRACK || detection->tone != NO_INDEX;
    return fmax(is_precise ? TRACK_REACH : CLASSIC_REACH,
                WORKUNITS_REACHED * survey->workunits[detection->workunit].duration);
}

// The first workunit that is not before this stride and time.
static size_t first_from(const Survey *survey, double stride, double time) {
    size_t low = 0, high = survey->workunit_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        double own = stride_of(survey, &survey->workunits[middle]);
        if (own < stride || (own == stride && survey->workunits[middle].start < time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A rough rate would otherwise reach across the whole band.
static double doubt_at(const Survey *survey, const Path *path, double time) {
    return fmin(path_doubt_at(path, time), path_freq_doubt(path) + survey->stride_hz / 8);
}

static bool passes_through(const Survey *survey, const Path *path, const Coverage *workunit) {
    double middle = workunit->start + workunit->duration / 2, freq = path_freq_at(path, middle);
    double spread = fabsf(path->rate) * workunit->duration / 2 + doubt_at(survey, path, middle);
    return freq + spread >= workunit->band.low_hz && freq - spread < workunit->band.high_hz;
}

static void walk_stride(const Survey *survey, const Path *path, double reach, double stride, Along *along) {
    size_t from = first_from(survey, stride, path->time);
    bool going[2] = {true, true}; // backward and forward
    for (size_t step = 0; step < 2 * MOST_STEPS && (going[0] || going[1]) && along->count < MOST_ALONG;
         step++) {
        size_t way = step % 2, index = way ? from + step / 2 : from - 1 - step / 2;
        going[way] &= index < survey->workunit_count; // it wraps around below 0
        if (!going[way]) continue;
        const Coverage *workunit = &survey->workunits[index];
        double ahead = workunit->start - path->time;
        going[way] = stride_of(survey, workunit) == stride && ahead <= reach &&
                     -ahead <= reach + survey->longest_duration;
        if (going[way] && workunit->has_result && -ahead <= reach + workunit->duration &&
            passes_through(survey, path, workunit))
            along->items[along->count++] = (uint32_t)index;
    }
}

void workunits_along(const Survey *survey, const Path *path, double reach, Along *along) {
    reach += path->duration / 2;
    double spread = fabsf(path->rate) * (reach + survey->longest_duration) +
                    doubt_at(survey, path, path->time + reach) + survey->stride_hz / 2;
    double own = floor(path->freq / survey->stride_hz);
    double below = own - floor((path->freq - spread) / survey->stride_hz);
    double above = floor((path->freq + spread) / survey->stride_hz) - own;
    along->count = 0;
    for (int away = 0; away <= MOST_STRIDES && (away <= below || away <= above); away++) {
        if (away <= above) walk_stride(survey, path, reach, own + away, along);
        if (away > 0 && away <= below) walk_stride(survey, path, reach, own - away, along);
    }
}
