#include "candidates/recheck.h"

#include <stdlib.h>

#include "base/memory.h"
#include "candidates/lines.h"
#include "candidates/parallel.h"
#include "candidates/verdicts.h"

enum {
    MOST_REFINED = 16, // workunits
    MOST_FITS = 12,    // in each; weaker spikes are merged as they stand
    MOST_FITS_ALONE = 200,
    MOST_EVIDENCE = 24, // workunits for one source
    MOST_LOOKS = 1024,  // below the threshold, in all
};

// Noise passes this once in 3,000 looks, and a candidate has about six.
static const double TRACE_SIGNIFICANCE = 8;

const Observation *survey_observe(const Survey *survey, uint32_t workunit, bool prepare, Observation *room,
                                  Error *error) {
    *room = (Observation){0};
    if (survey->alone) return survey->alone;
    const Coverage *own = &survey->workunits[workunit];
    return (prepare ? observation_read : observation_read_files)(own->workunit_path, own->result_path, room,
                                                                 error)
               ? room
               : NULL;
}

bool survey_dedrift(const Survey *survey, uint32_t workunit, const Path *path, double bin_hz,
                    Dedrifted *dedrifted, Error *error) {
    Observation room;
    const Observation *seen = survey_observe(survey, workunit, false, &room, error);
    Sample *samples = seen ? allocate(seen->workunit.header.sample_count, sizeof *samples, error) : NULL;
    if (samples) workunit_unpack(&seen->workunit, samples);
    bool done = samples && dedrift(&seen->workunit.header, samples, path, survey->workunits[workunit].band,
                                   bin_hz, dedrifted, error);
    free(samples);
    observation_free(&room);
    return done;
}

void survey_lose_samples(Survey *survey, uint32_t workunit, const Error *error) {
    if (!survey->workunits[workunit].is_unusable) survey_leave_out(survey, error);
    survey->workunits[workunit].is_unusable = true;
}

// The workunits with the strongest spikes, in falling order.
typedef struct {
    Survey *survey;
    struct {
        uint32_t workunit;
        double standing;
    } items[MOST_REFINED + 1];
    size_t count;
} Refining;

static void offer_for_refining(Refining *refining, uint32_t index) {
    const Survey *survey = refining->survey;
    const Coverage *workunit = &survey->workunits[index];
    double standing = -INFINITY;
    for (uint32_t i = workunit->first; i < workunit->first + workunit->count; i++)
        if (survey->detections[i].path.kind == SPIKE)
            standing = fmax(standing, detection_standing(survey, &survey->detections[i]));
    if (survey->alone ? isinf(standing) : !stands_clear(standing)) return;
    size_t at = refining->count;
    for (; at > 0 && refining->items[at - 1].standing < standing; at--)
        refining->items[at] = refining->items[at - 1];
    refining->items[at].workunit = index;
    refining->items[at].standing = standing;
    refining->count += refining->count < MOST_REFINED;
}

typedef struct {
    Lines lines;
    size_t signal_count; // 0 after a failure
    Error error;
} Refined;

static void refine(void *context, size_t index, void *item) {
    const Refining *refining = context;
    Refined *refined = item;
    Observation room;
    const Observation *seen =
        survey_observe(refining->survey, refining->items[index].workunit, true, &room, &refined->error);
    size_t fits = refining->survey->alone ? MOST_FITS_ALONE : MOST_FITS;
    if (seen && lines_find(&seen->prepared, &seen->result, fits, &refined->lines, &refined->error))
        refined->signal_count = seen->result.count;
    observation_free(&room);
}

static bool keep_tones(void *context, size_t index, void *item, Error *error) {
    Survey *survey = ((Refining *)context)->survey;
    uint32_t own = ((Refining *)context)->items[index].workunit;
    Refined *refined = item;
    Lines *lines = &refined->lines;
    if (!refined->signal_count) return survey_lose_samples(survey, own, &refined->error), true;
    Tone *tones = reserve(survey->tones, &survey->tone_capacity, survey->tone_count + lines->count,
                          sizeof *tones, error);
    if (tones) {
        survey->tones = tones;
        Detection *detection = &survey->detections[survey->workunits[own].first];
        for (uint32_t left = survey->workunits[own].count; left > 0; left--, detection++)
            if (detection->number < refined->signal_count && lines->line_of[detection->number] != NO_LINE)
                detection->tone = (uint32_t)(survey->tone_count + lines->line_of[detection->number]);
        for (size_t i = 0; i < lines->count; i++) tones[survey->tone_count++] = lines->items[i].tone;
    }
    lines_free(lines);
    return tones != NULL;
}

bool recheck_spikes(Survey *survey, Error *error) {
    Refining refining = {.survey = survey};
    for (uint32_t i = 0; i < survey->workunit_count; i++)
        if (has_samples(survey, i)) offer_for_refining(&refining, i);
    return loop_in_parallel((Loop){refining.count, &refining, sizeof(Refined), refine, keep_tones}, error);
}

bool is_followed(const Survey *survey, const Source *source) {
    SignalKind kind = source_best(survey, source)->path.kind;
    return kind == TRACK || (kind == SPIKE && source->scans_on + source->scans_off > 1);
}

static double time_from(const Coverage *workunit, double time) {
    return fabs(workunit->start + workunit->duration / 2 - time);
}

static bool holds_path(const Coverage *workunit, const Path *path) {
    double from = path_freq_at(path, workunit->start),
           to = path_freq_at(path, workunit->start + workunit->duration);
    return fmax(from, to) >= workunit->band.low_hz && fmin(from, to) < workunit->band.high_hz;
}

void evidence_workunits(const Survey *survey, const Source *source, Along *along) {
    const Detection *best = source_best(survey, source);
    const Coverage *all = survey->workunits;
    along->items[0] = best->workunit, along->count = 1;
    if (!is_followed(survey, source)) return;
    Path path = source_path(survey, source);
    Along near;
    workunits_along(survey, &path, survey_reach(survey, best), &near);
    for (size_t i = 0; i < near.count; i++) {
        const Coverage *other = &all[near.items[i]];
        double away = time_from(other, path.time);
        bool is_more_of_the_same = other->scan == all[best->workunit].scan && away > 2 * other->duration;
        if (near.items[i] == best->workunit || is_more_of_the_same || !holds_path(other, &path)) continue;
        size_t at = along->count;
        for (; at > 1 && time_from(&all[along->items[at - 1]], path.time) > away; at--)
            along->items[at] = along->items[at - 1];
        along->items[at] = near.items[i];
        along->count += along->count < MOST_EVIDENCE;
    }
}

static void mark_wanted(Survey *survey) {
    size_t left = MOST_WORKUNITS_KEPT;
    for (const Source *source = survey->sources; source < survey->sources + survey->source_count; source++) {
        if (!left || source->reason == LIKE_NOISE) return;
        bool is_free = survey->wants_every_candidate && source->reason == UNEXPLAINED;
        Along along;
        evidence_workunits(survey, source, &along);
        for (size_t i = 0; i < along.count && left; i++) {
            left -= !is_free && !survey->workunits[along.items[i]].wanted;
            survey->workunits[along.items[i]].wanted = true;
        }
    }
}

// One workunit in which to look for one candidate.
typedef struct {
    Source *source;
    uint32_t workunit;
    bool is_off, was_seen;
} Look;

typedef struct {
    Survey *survey;
    Look items[MOST_LOOKS];
    size_t count;
} Looks;

static bool lists(const Survey *survey, const Source *source, uint32_t scan) {
    for (const Detection *one = source_best(survey, source); one; one = detection_next(survey, one))
        if (survey->workunits[one->workunit].scan == scan) return true;
    return false;
}

static void plan_looks(Looks *looks, Source *source) {
    const Survey *survey = looks->survey;
    const Detection *best = source_best(survey, source);
    if (source->is_wide || (!source->scans_off && source->scans_seen >= source->scans_on)) return;
    Along along;
    evidence_workunits(survey, source, &along);
    source->looked_below = along.count > 1 && along.count < MOST_EVIDENCE;
    for (size_t i = 1; i < along.count; i++) {
        const Coverage *other = &survey->workunits[along.items[i]];
        if (lists(survey, source, other->scan)) continue;
        bool is_off = points_elsewhere(&survey->workunits[best->workunit], best->place, other, other->place);
        if (has_samples(survey, along.items[i]))
            looks->items[looks->count++] = (Look){source, along.items[i], .is_off = is_off};
        else if (is_off)
            source->looked_below = false;
    }
}

// The sighting that best foretells where a source is at a time.
static Path surest_path(const Survey *survey, const Source *source, double time) {
    Path surest = source_path(survey, source);
    for (const Detection *one = source_best(survey, source); (one = detection_next(survey, one));) {
        Path path = detection_path(survey, one);
        if (stands_clear(one->significance) && path_doubt_at(&path, time) < path_doubt_at(&surest, time))
            surest = path;
    }
    return surest;
}

typedef struct {
    double significance; // NaN after a failure
    Error error;
} Sighting;

static void look_below(void *context, size_t index, void *item) {
    const Looks *looks = context;
    const Look *look = &looks->items[index];
    const Coverage *workunit = &looks->survey->workunits[look->workunit];
    Sighting *sighting = item;
    double middle = workunit->start + workunit->duration / 2;
    Path path = surest_path(looks->survey, look->source, middle);
    double hz_doubt = path_doubt_at(&path, middle), bin_hz = fmax(path.bin, 2 * hz_doubt / CELLS_EACH_SIDE);
    Dedrifted dedrifted = {0};
    bool looked = survey_dedrift(looks->survey, look->workunit, &path, bin_hz, &dedrifted, &sighting->error);
    sighting->significance =
        looked ? dedrifted_significance(&dedrifted, hz_doubt, path_rate_doubt(&path)) : NAN;
    free(dedrifted.power);
}

static bool is_first_in_scan(const Looks *looks, const Look *look) {
    const Coverage *all = looks->survey->workunits;
    for (const Look *other = look; other-- > looks->items && other->source == look->source;)
        if (other->was_seen && all[other->workunit].scan == all[look->workunit].scan) return false;
    return true;
}

static bool note_sighting(void *context, size_t index, void *item, Error *error) {
    (void)error;
    Looks *looks = context;
    Look *look = &looks->items[index];
    const Sighting *sighting = item;
    if (isnan(sighting->significance)) {
        survey_lose_samples(looks->survey, look->workunit, &sighting->error);
        look->source->looked_below &= !look->is_off;
    }
    look->was_seen = sighting->significance > TRACE_SIGNIFICANCE;
    if (look->was_seen && !look->is_off && is_first_in_scan(looks, look)) look->source->scans_seen++;
    if (look->was_seen && look->is_off && look->source->reason == UNEXPLAINED) {
        look->source->reason = FAINT_ELSEWHERE;
        look->source->witness = look->workunit;
    }
    return true;
}

// What is wanted follows from the ranks before looking, so that it does not depend on what was at hand.
bool recheck_scans(Survey *survey, Error *error) {
    if (survey->source_count == 0) return true;
    mark_wanted(survey);
    Looks looks = {.survey = survey};
    size_t count = 0;
    for (; count < survey->source_count && survey->sources[count].reason != LIKE_NOISE; count++)
        if (survey->sources[count].reason == UNEXPLAINED && count < MOST_LOOKS &&
            looks.count + MOST_EVIDENCE <= MOST_LOOKS)
            plan_looks(&looks, &survey->sources[count]);
    if (!loop_in_parallel((Loop){looks.count, &looks, sizeof(Sighting), look_below, note_sighting}, error))
        return false;
    if (looks.count) sources_rank(survey, count);
    return true;
}
