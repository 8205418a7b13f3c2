#include "candidates/repeats.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "candidates/barycentre.h"
#include "candidates/coverage.h"

enum {
    NEIGHBOURS = 16,   // to each side, that a source is held against
    FEWEST_PLACES = 3, // its own among them
    SURROUNDINGS = 100 // times the room: how far around to look for how crowded it is there
};

// Sources this near, in Hz beyond their own widths or as a share of the period, may be one transmitter.
static const double FREQUENCY_ROOM = 50, PERIOD_ROOM = 0.002;
static const double MOST_CHANCE = 1e-3;

// A sender that does not allow for its own motion may be anywhere, but one that does is within this many Hz.
static const double BARYCENTRIC_ROOM = 250;

enum { FEWEST_LINKS = 5, MOST_LINKS = 64, MOST_SKIPPED = 3 };

// A passing tone's drift may differ by this share from its mean, and it shows again within these seconds.
static const double CURVE_ROOM = 0.3, LONGEST_STEP = 30;

typedef struct {
    double key;
    Source *source;
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} Entries;

static int by_key(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    int order = ORDER(a->key, b->key);
    return order ? order : ORDER(a->source, b->source);
}

// Lists the sources, other than noise, whose key is not NaN.
static bool sort_by(Survey *survey, double (*key_of)(const Survey *, const Source *), Entries *entries,
                    Error *error) {
    *entries = (Entries){.items = allocate(survey->source_count, sizeof(Entry), error)};
    if (!entries->items) return false;
    for (size_t i = 0; i < survey->source_count; i++) {
        Source *source = &survey->sources[i];
        double key = source->reason == LIKE_NOISE ? NAN : key_of(survey, source);
        if (!isnan(key)) entries->items[entries->count++] = (Entry){key, source};
    }
    qsort(entries->items, entries->count, sizeof(Entry), by_key);
    return true;
}

static size_t count_below(Entries entries, double key) {
    size_t low = 0, high = entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entries.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The places on the sky with a source within `room` of this one. 0 if a crowd would put as many there.
static uint32_t places_near(const Survey *survey, Entries entries, size_t index, double room) {
    double key = entries.items[index].key;
    size_t low = count_below(entries, key - room), high = count_below(entries, key + room);
    if (high - low < FEWEST_PLACES) return 0;
    size_t around =
        count_below(entries, key + SURROUNDINGS * room) - count_below(entries, key - SURROUNDINGS * room);
    double expected = (double)(around - (high - low) + 1) / (SURROUNDINGS - 1),
           others = (double)(high - low - 1);
    // Chernoff's bound on the tail of a Poisson count.
    if (others <= expected || others * (1 + log(expected / others)) - expected > log(MOST_CHANCE)) return 0;

    const Detection *places[2 * NEIGHBOURS + 2] = {source_best(survey, entries.items[index].source)};
    uint32_t count = 1;
    for (size_t i = index > low + NEIGHBOURS ? index - NEIGHBOURS : low; i < high && i <= index + NEIGHBOURS;
         i++) {
        places[count] = source_best(survey, entries.items[i].source);
        bool is_new = true;
        for (uint32_t k = 0; is_new && k < count; k++)
            is_new = seen_elsewhere(survey, places[k], places[count]);
        count += is_new;
    }
    return count;
}

static double frequency_of(const Survey *survey, const Source *source) {
    const Path *path = &source_best(survey, source)->path;
    return path->kind == AUTOCORR ? NAN : path->freq;
}

// Delays are set well apart from periods.
static double log_period_of(const Survey *survey, const Source *source) {
    const Path *path = &source_best(survey, source)->path;
    return path->period > 0 ? log((double)path->period) + (path->kind == AUTOCORR ? 1000 : 0) : NAN;
}

static bool reject_by(Survey *survey, Reason reason, Error *error) {
    Entries entries;
    if (!sort_by(survey, reason == PERIOD_RECURS ? log_period_of : frequency_of, &entries, error))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        Source *source = entries.items[i].source;
        if (source->reason != UNEXPLAINED) continue;
        double room = reason == PERIOD_RECURS
                          ? PERIOD_ROOM
                          : FREQUENCY_ROOM + path_freq_doubt(&source_best(survey, source)->path);
        uint32_t places = places_near(survey, entries, i, room);
        if (places >= FEWEST_PLACES) source->reason = reason, source->witness = places;
    }
    free(entries.items);
    return true;
}

bool repeats_reject(Survey *survey, Error *error) {
    return reject_by(survey, FREQUENCY_RECURS, error) && reject_by(survey, PERIOD_RECURS, error);
}

static double barycentric_of(const Survey *survey, const Source *source) {
    const Detection *best = source_best(survey, source);
    bool may_return = source->reason == UNEXPLAINED && best->path.kind != AUTOCORR;
    return may_return ? barycentric_freq(best->path.freq, best->velocity) : NAN;
}

static bool share_a_day(const Survey *survey, const Source *source, const Detection *other) {
    for (const Detection *one = source_best(survey, source); one; one = detection_next(survey, one))
        if (fabs(one->path.time - other->path.time) < SECONDS_PER_DAY / 2) return true;
    return false;
}

// The stronger speaks for both, and the other is left with no detections.
static void take_in(Survey *survey, Source *kept, Source *other) {
    if (other->significance > kept->significance) {
        Source stronger = *other;
        *other = *kept;
        *kept = stronger;
    }
    Detection *all = survey->detections;
    uint32_t last = other->best;
    for (uint32_t i = other->best; i != NO_INDEX; i = all[i].next) all[last = i].best = kept->best;
    all[last].next = all[kept->best].next;
    all[kept->best].next = other->best;
    kept->count += other->count;
    other->count = 0;
}

static void drop_emptied(Survey *survey) {
    size_t kept = 0;
    for (size_t i = 0; i < survey->source_count; i++)
        if (survey->sources[i].count) survey->sources[kept++] = survey->sources[i];
    survey->source_count = kept;
}

bool repeats_join(Survey *survey, Error *error) {
    Entries entries;
    if (!sort_by(survey, barycentric_of, &entries, error)) return false;
    for (const Entry *entry = entries.items, *end = entry + entries.count; entry < end; entry++) {
        const Detection *own = source_best(survey, entry->source);
        for (const Entry *next = entry + 1; next < end && next <= entry + NEIGHBOURS; next++) {
            if (!entry->source->count || next->key - entry->key > BARYCENTRIC_ROOM) break;
            const Detection *other = source_best(survey, next->source);
            if (!next->source->count || share_a_day(survey, entry->source, other) ||
                seen_elsewhere(survey, own, other))
                continue;
            uint8_t days = (uint8_t)fmin(entry->source->days + next->source->days, UINT8_MAX);
            take_in(survey, entry->source, next->source);
            entry->source->days = days;
        }
    }
    free(entries.items);
    drop_emptied(survey);
    return true;
}

// Sources in rising frequency, each at the time when a passing tone would reach it.
typedef struct {
    Source *links[MOST_LINKS];
    size_t count;
    double rate;
} Chain;

static double classic_frequency_of(const Survey *survey, const Source *source) {
    return source_best(survey, source)->path.kind == TRACK ? NAN : frequency_of(survey, source);
}

static bool allows_rate(const Source *source, double rate) {
    return fabs(source->rate - rate) <= source->rate_doubt + CURVE_ROOM * fabs(rate);
}

static bool extend(const Survey *survey, Chain *chain, Source *next) {
    const Detection *first = source_best(survey, chain->links[0]), *own = source_best(survey, next);
    const Path *last = &source_best(survey, chain->links[chain->count - 1])->path;
    double step = own->path.time - last->time;
    double rate = (own->path.freq - first->path.freq) / (own->path.time - first->path.time);
    double room = path_freq_doubt(last) + path_freq_doubt(&own->path) + CURVE_ROOM * fabs(chain->rate * step);
    bool is_on_course = chain->count == 1 || fabs(last->freq + chain->rate * step - own->path.freq) <= room;
    if (!next->count || survey->workunits[own->workunit].scan != survey->workunits[first->workunit].scan ||
        fabs(step) > LONGEST_STEP || !is_on_course || !isfinite(rate) || !allows_rate(next, rate) ||
        !allows_rate(chain->links[0], rate))
        return false;
    chain->links[chain->count++] = next;
    chain->rate = rate;
    return true;
}

static void follow_chain(Survey *survey, const Entry *first, const Entry *second, const Entry *end) {
    Chain chain = {.links = {first->source}, .count = 1};
    if (!extend(survey, &chain, second->source)) return;
    for (const Entry *last = second, *next = second + 1;
         next < end && next <= last + MOST_SKIPPED && chain.count < MOST_LINKS; next++)
        if (extend(survey, &chain, next->source)) last = next;
    Path from = source_best(survey, first->source)->path,
         to = source_best(survey, chain.links[chain.count - 1])->path;
    double doubt = (path_freq_doubt(&from) + path_freq_doubt(&to)) / fabs(to.time - from.time);
    if (chain.count < FEWEST_LINKS || 2 * doubt > fabs(chain.rate)) return;
    for (size_t i = 1; i < chain.count; i++) take_in(survey, first->source, chain.links[i]);
    if (doubt < first->source->rate_doubt)
        first->source->rate = (float)chain.rate, first->source->rate_doubt = (float)doubt;
}

bool repeats_chain(Survey *survey, Error *error) {
    Entries entries;
    if (!sort_by(survey, classic_frequency_of, &entries, error)) return false;
    for (const Entry *first = entries.items, *end = first + entries.count; first < end; first++)
        for (const Entry *second = first + 1;
             first->source->count && second < end && second <= first + MOST_SKIPPED; second++)
            follow_chain(survey, first, second, end);
    free(entries.items);
    drop_emptied(survey);
    return true;
}
