// Within a workunit, the best detections become leaders and take in the rest that they explain. Each leader
// that may be real then follows its path through the workunits around it, and joins the leaders that it
// meets. Every step looks at a bounded number of others, so the time goes as the number of detections.
#include "candidates/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "candidates/coverage.h"

enum {
    MOST_TAKERS = 256,   // leaders of a workunit that take in others
    MOST_EACH_SIDE = 16, // leaders of a workunit that a passing path is held against
    MOST_LINKS = 64,
    MOST_MODULATED = 32, // the best tracks of a workunit, among which sidebands are looked for
    HOPEFUL_TRACKS = 4,  // of each workunit: they look for company even if they are like noise
    MOST_LOOKS = 16,     // independent detections that count toward a source's odds
    MUCH_FINER = 4,
};

// Two detections at different times or in different workunits are joined only if noise would seldom have
// put the weaker one there.
static const double MOST_CHANCE = 1e-4;

static const double CLOSE_FIT = 0.2;

// A generous count of the workunits in which a track might have found a second one by luck.
static const double LUCKY_PLACES = 32;

// Odds longer than exp(-69), or 1e-30, say nothing about which of two detections is the better.
static const float BEYOND_DOUBT = 69;

// A workunit's leaders are ordered by their frequency at its middle.
typedef struct {
    float offset; // Hz from the workunit's lower edge
    float leeway;
    uint32_t detection;
} Leader;

typedef struct {
    Survey *survey;
    Leader *leaders;  // each workunit's begin where its detections do
    uint32_t *counts; // of leaders, by workunit
    float *finest;    // by detection: for the best of a source, the narrowest bin among its leaders
} Merger;

static bool is_clear_track(const Detection *detection) {
    return detection->path.kind == TRACK && stands_clear(detection->significance);
}

// A track knows more of its source's path than one of the five kinds does.
static int compare_detections(const Detection *a, const Detection *b) {
    bool a_is_track = is_clear_track(a);
    bool b_is_track = is_clear_track(b);
    int order = ORDER(b_is_track, a_is_track);
    if (!order && a_is_track) order = ORDER(b->significance, a->significance);
    if (!order) order = ORDER(fminf(b->significance, BEYOND_DOUBT), fminf(a->significance, BEYOND_DOUBT));
    if (!order) order = ORDER(b->path.power, a->path.power);
    if (!order) order = ORDER(a->workunit, b->workunit);
    return order ? order : ORDER(a->number, b->number);
}

static int by_merit(const void *a, const void *b) {
    return compare_detections(a, b);
}

static int by_offset(const void *first, const void *second) {
    const Leader *a = first, *b = second;
    int order = ORDER(a->offset, b->offset);
    return order ? order : ORDER(a->detection, b->detection);
}

// How often noise gives a detection as strong as this one, and as near to the other's path.
static double chance_of_fit(const Survey *survey, const Detection *detection, Fit fit) {
    const Coverage *workunit = &survey->workunits[detection->workunit];
    double drift = detection->path.kind == TRACK ? workunit->track_drift : workunit->classic_drift;
    return exp(-(double)detection->significance) * fmin(2 * fit.hz_room / workunit->sample_rate, 1) *
           (drift > fit.rate_room ? fit.rate_room / drift : 1);
}

static bool is_one_look(const Detection *a, const Detection *b) {
    return a->workunit == b->workunit &&
           2 * fabs(a->path.time - b->path.time) < a->path.duration + b->path.duration;
}

static bool is_telling(const Survey *survey, const Detection *a, const Detection *b, Fit fit) {
    return fit.misfit <= 1 &&
           (is_one_look(a, b) ||
            chance_of_fit(survey, a->significance < b->significance ? a : b, fit) < MOST_CHANCE);
}

// A wide bin holds many things, so it says nothing of a much narrower detection.
static bool is_coarser(const Path *path, double bin) {
    return path->kind != TRACK && path->bin >= MUCH_FINER * bin;
}

static Leader as_leader(const Coverage *workunit, const Path *path, uint32_t detection) {
    double middle = workunit->start + workunit->duration / 2;
    return (Leader){(float)(path_freq_at(path, middle) - workunit->band.low_hz),
                    (float)path_leeway(path, middle), detection};
}

static bool are_near(Leader a, Leader b) {
    return fabsf(a.offset - b.offset) <= a.leeway + b.leeway;
}

static uint32_t taker_of(const Survey *survey, Leader own, const Leader *leaders, const Path *paths,
                         uint32_t count) {
    const Detection *detection = &survey->detections[own.detection];
    Path path = detection_path(survey, detection);
    uint32_t taker = NO_INDEX;
    double least_misfit = INFINITY;
    for (uint32_t i = 0; i < count && i < MOST_TAKERS; i++) {
        if (!are_near(own, leaders[i])) continue;
        if (tone_raises_echo(&paths[i], &path)) return leaders[i].detection;
        if (is_coarser(&paths[i], path.bin)) continue;
        Fit fit = paths_fit(&paths[i], &path);
        const Detection *leader = &survey->detections[leaders[i].detection];
        if (fit.misfit >= least_misfit || !is_telling(survey, leader, detection, fit)) continue;
        // One that strays from the line may be the next link of a chain, so it must lead and look onward.
        if (fit.misfit > CLOSE_FIT && leader->path.kind != TRACK && detection->tone == NO_INDEX &&
            detection->path.bin == leader->path.bin && detection_standing(survey, detection) > 0 &&
            fabs(path.time - paths[i].time) > path.duration / 2)
            continue;
        least_misfit = fit.misfit;
        taker = leaders[i].detection;
    }
    return taker;
}

static void choose_leaders(Merger *merger, size_t index) {
    const Survey *survey = merger->survey;
    const Coverage *workunit = &survey->workunits[index];
    Leader *leaders = &merger->leaders[workunit->first];
    uint32_t count = 0;
    Path paths[MOST_TAKERS];
    qsort(&survey->detections[workunit->first], workunit->count, sizeof(Detection), by_merit);
    for (uint32_t i = workunit->first; i < workunit->first + workunit->count; i++) {
        Detection *detection = &survey->detections[i];
        Path path = detection_path(survey, detection);
        Leader leader = as_leader(workunit, &path, i);
        detection->best = taker_of(survey, leader, leaders, paths, count);
        if (detection->best != NO_INDEX) continue;
        detection->best = i;
        merger->finest[i] = path.bin;
        if (count < MOST_TAKERS) paths[count] = path;
        leaders[count++] = leader;
    }
    qsort(leaders, count, sizeof *leaders, by_offset);
    merger->counts[index] = count;
}

static uint32_t best_of(Detection *all, uint32_t index) {
    while (all[index].best != index) index = all[index].best = all[all[index].best].best;
    return index;
}

// A coarse detection may fit two fine sources, and must not weld them: it joins the first and no other.
static void join(Merger *merger, uint32_t seeker, const Path *path, uint32_t other) {
    Detection *all = merger->survey->detections;
    uint32_t a = best_of(all, seeker), b = best_of(all, other);
    if (a == b || is_coarser(path, fmaxf(merger->finest[a], merger->finest[b]))) return;
    uint32_t better = compare_detections(&all[a], &all[b]) < 0 ? a : b;
    all[a].best = all[b].best = better;
    merger->finest[better] = fminf(merger->finest[a], merger->finest[b]);
}

// The clear tracks of a workunit come first, strongest first.
static void join_sidebands(Merger *merger, size_t index) {
    const Detection *all = merger->survey->detections;
    const Coverage *workunit = &merger->survey->workunits[index];
    uint32_t first = workunit->first, end = first;
    while (end < first + workunit->count && end < first + MOST_MODULATED && is_clear_track(&all[end])) end++;
    for (uint32_t carrier = first; carrier < end; carrier++)
        for (uint32_t a = carrier + 1; a < end; a++) {
            if (fabsf(all[a].path.rate - all[carrier].path.rate) > 2 * path_rate_doubt(&all[a].path))
                continue;
            for (uint32_t b = a + 1; b < end; b++) {
                if (!are_sidebands(&all[carrier].path, &all[a].path, &all[b].path)) continue;
                join(merger, a, &all[a].path, carrier);
                join(merger, b, &all[b].path, carrier);
            }
        }
}

// The leaders that one has met, the closest first.
typedef struct {
    uint32_t seeker;
    Path path;
    struct {
        double misfit;
        uint32_t detection;
    } items[MOST_LINKS + 1];
    size_t count;
} Links;

static void meet(const Survey *survey, uint32_t other, Links *links) {
    Path path = detection_path(survey, &survey->detections[other]);
    if (other == links->seeker || is_coarser(&path, links->path.bin))
        return; // that one does its own choosing
    Fit fit = paths_fit(&links->path, &path);
    if (!is_telling(survey, &survey->detections[links->seeker], &survey->detections[other], fit)) return;
    size_t at = links->count;
    for (; at > 0 && links->items[at - 1].misfit > fit.misfit; at--) links->items[at] = links->items[at - 1];
    links->items[at].misfit = fit.misfit;
    links->items[at].detection = other;
    links->count += links->count < MOST_LINKS;
}

static void meet_in_workunit(const Merger *merger, uint32_t index, Links *links) {
    const Coverage *workunit = &merger->survey->workunits[index];
    const Leader *leaders = &merger->leaders[workunit->first];
    Leader own = as_leader(workunit, &links->path, links->seeker);
    uint32_t count = merger->counts[index], low = 0, high = count;
    while (low < high) {
        uint32_t half = (low + high) / 2;
        if (leaders[half].offset < own.offset)
            low = half + 1;
        else
            high = half;
    }
    for (uint32_t i = low > MOST_EACH_SIDE ? low - MOST_EACH_SIDE : 0; i < count && i < low + MOST_EACH_SIDE;
         i++)
        if (are_near(own, leaders[i])) meet(merger->survey, leaders[i].detection, links);
}

static void follow_leaders(Merger *merger, size_t index) {
    const Survey *survey = merger->survey;
    uint32_t first = survey->workunits[index].first;
    for (uint32_t i = 0; i < merger->counts[index]; i++) {
        Links links;
        links.seeker = merger->leaders[first + i].detection, links.count = 0;
        const Detection *seeker = &survey->detections[links.seeker];
        bool is_hopeful = seeker->path.kind == TRACK && seeker->number < HOPEFUL_TRACKS;
        if (!is_hopeful && detection_standing(survey, seeker) < 0) continue;
        links.path = detection_path(survey, seeker);
        Along along;
        workunits_along(survey, &links.path, survey_reach(survey, seeker), &along);
        for (size_t k = 0; k < along.count; k++) meet_in_workunit(merger, along.items[k], &links);
        for (size_t k = 0; k < links.count; k++)
            join(merger, links.seeker, &links.path, links.items[k].detection);
    }
}

// Neighbouring subbands and windows overlap, and so share their noise.
static bool are_independent(const Survey *survey, const Detection *a, const Detection *b) {
    const char *one = survey->workunits[a->workunit].polarisation;
    const char *other = survey->workunits[b->workunit].polarisation;
    return (*one && *other && strcmp(one, other) != 0) ||
           2 * fabs(a->path.time - b->path.time) > 0.99 * (a->path.duration + b->path.duration);
}

// A track that comes again where it should, in other noise, is rarer than either sighting. Chances multiply,
// less an allowance for the many ways in which two of them can make the same product.
static double significance_of(const Survey *survey, const Detection *best) {
    const Detection *looks[MOST_LOOKS] = {best};
    size_t count = 1;
    double alone = detection_standing(survey, best), together = alone;
    for (const Detection *other = best; (other = detection_next(survey, other));) {
        alone = fmax(alone, detection_standing(survey, other));
        bool is_new = best->path.kind == TRACK && other->path.kind == TRACK && count < MOST_LOOKS;
        for (size_t i = 0; is_new && i < count; i++) is_new = are_independent(survey, looks[i], other);
        Fit fit = is_new ? paths_fit(&best->path, &other->path) : (Fit){.misfit = INFINITY};
        // The room is for merging. One tone fits far better, so only such a fit counts here.
        if (fit.misfit > 0.5 || fabsf(other->path.rate - best->path.rate) > fit.rate_room / 4) continue;
        looks[count++] = other;
        double gain =
            fmin(-log(LUCKY_PLACES * chance_of_fit(survey, other, fit)), fabsf(other->significance) + 30);
        together += fmax(gain - log1p(fmax(best->significance + gain, 0)), 0);
    }
    return fmax(alone, together);
}

static bool make_sources(Survey *survey, Error *error) {
    Detection *all = survey->detections;
    size_t count = 0;
    const Coverage *end = survey->workunits + survey->workunit_count;
    for (const Coverage *workunit = survey->workunits; workunit < end; workunit++)
        for (uint32_t i = workunit->first; i < workunit->first + workunit->count; i++) {
            all[i].best = best_of(all, i);
            all[i].next = NO_INDEX;
            count += all[i].best == i;
        }
    if (!(survey->sources = allocate(count, sizeof(Source), error))) return false;
    // Backward, so that each source's list runs forward.
    for (const Coverage *workunit = end; workunit-- > survey->workunits;)
        for (uint32_t i = workunit->first + workunit->count; i-- > workunit->first;) {
            if (all[i].best == i) {
                survey->sources[survey->source_count++] = (Source){.best = i, .days = 1};
            } else {
                all[i].next = all[all[i].best].next;
                all[all[i].best].next = i;
            }
        }
    for (Source *source = survey->sources; source < survey->sources + count; source++) {
        for (uint32_t i = source->best; i != NO_INDEX; i = all[i].next) source->count++;
        source->significance = (float)significance_of(survey, &all[source->best]);
    }
    return true;
}

bool merge_detections(Survey *survey, Error *error) {
    if (survey->detection_count == 0) return true;
    Merger merger = {survey, allocate(survey->detection_count, sizeof(Leader), error),
                     allocate(survey->workunit_count, sizeof(uint32_t), error),
                     allocate(survey->detection_count, sizeof(float), error)};
    bool done = merger.leaders && merger.counts && merger.finest;
    for (size_t i = 0; done && i < survey->workunit_count; i++) choose_leaders(&merger, i);
    for (size_t i = 0; done && i < survey->workunit_count; i++) join_sidebands(&merger, i);
    for (size_t i = 0; done && i < survey->workunit_count; i++) follow_leaders(&merger, i);
    free(merger.leaders);
    free(merger.counts);
    free(merger.finest);
    return done && make_sources(survey, error);
}
