#include "candidates/verdicts.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "candidates/coverage.h"
#include "candidates/repeats.h"

// Hz/s: about what the Earth's turning gives at 1.4 GHz.
static const double FINE_DRIFT = 0.1;

// The least drift that one detection can tell from none.
static double drift_resolution(const Survey *survey, const Detection *detection) {
    const Path *path = &detection->path;
    if (detection->tone != NO_INDEX) {
        const Tone *tone = &survey->tones[detection->tone];
        return fmax(5 * tone_rate_error(tone), 1 / (tone->span * tone->span));
    }
    if (path->kind == AUTOCORR) return 3 / (path->duration * path->duration);
    return (3 * path->bin + 2 * path->width) / path->duration;
}

// The five kinds state the rate at which they were found, which an overflow or a wide bin makes a poor one.
// Two of them that are far apart in time may give a better.
static void measure_drift(const Survey *survey, Source *source) {
    const Detection *best = source_best(survey, source);
    Path path = detection_path(survey, best);
    source->rate = path.rate;
    source->rate_doubt = (float)drift_resolution(survey, best);
    source->is_wide = path_is_wide(&path);
    if (path.kind == TRACK || path.kind == AUTOCORR || best->tone != NO_INDEX) return;
    for (const Detection *other = best; (other = detection_next(survey, other));) {
        Path far = detection_path(survey, other);
        double smear = fabsf(far.rate - path.rate) * far.duration / 2, elapsed = far.time - path.time;
        double doubt = (path_freq_doubt(&path) + path_freq_doubt(&far) + smear) / fabs(elapsed);
        if (!stands_clear(other->significance) || !(doubt < source->rate_doubt)) continue;
        double rate = (far.freq - path.freq) / elapsed;
        source->rate_doubt = (float)doubt;
        source->rate = fabs(rate - path.rate) > doubt ? (float)rate : path.rate;
    }
}

// A rate on a rough grid is still the strongest of those tried, so it is believed from the third step on.
static bool is_steady(const Survey *survey, const Source *source) {
    const Detection *best = source_best(survey, source);
    bool is_measured = best->path.kind == TRACK || best->tone != NO_INDEX || source->rate_doubt <= FINE_DRIFT;
    return fabsf(source->rate) <= source->rate_doubt / (is_measured ? 1 : 8);
}

typedef struct {
    uint32_t items[MOST_ALONG];
    uint8_t count;
} ScanSet;

static void include(ScanSet *set, uint32_t scan) {
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == scan) return;
    if (set->count < MOST_ALONG) set->items[set->count++] = scan;
}

static void count_scans(const Survey *survey, Source *source) {
    const Detection *best = source_best(survey, source);
    const Coverage *own = &survey->workunits[best->workunit];
    ScanSet seen, on, off;
    seen.count = on.count = off.count = 0;
    for (const Detection *one = best; one; one = detection_next(survey, one)) {
        if (seen_elsewhere(survey, best, one)) continue;
        include(&seen, survey->workunits[one->workunit].scan);
        include(&on, survey->workunits[one->workunit].scan);
    }
    Path path = source_path(survey, source);
    Along along;
    workunits_along(survey, &path, survey_reach(survey, best), &along);
    for (size_t i = 0; i < along.count; i++) {
        const Coverage *other = &survey->workunits[along.items[i]];
        if (other->scan != own->scan)
            include(points_elsewhere(own, best->place, other, other->place) ? &off : &on, other->scan);
    }
    source->scans_seen = seen.count, source->scans_on = on.count, source->scans_off = off.count;
}

static Reason first_reason(const Survey *survey, Source *source) {
    const Detection *best = source_best(survey, source);
    for (const Detection *other = best; (other = detection_next(survey, other));) {
        bool is_side_effect = other->path.kind == AUTOCORR && best->path.kind != AUTOCORR;
        if (!is_side_effect && seen_elsewhere(survey, best, other))
            return source->witness = other->workunit, SEEN_ELSEWHERE;
    }
    const Zone *zone = zones_find(&survey->zones, detection_path(survey, best).freq);
    if (zone) return source->witness = (uint32_t)(zone - survey->zones.items), IN_ZONE;
    return is_steady(survey, source) ? STEADY : UNEXPLAINED;
}

// What makes one candidate likelier than another, whatever their strengths.
static int merit(const Source *source) {
    if (source->reason != UNEXPLAINED) return 0;
    bool is_in_every_scan = source->scans_on > 1 && source->scans_seen >= source->scans_on;
    return 4 * (source->days > 1) + 2 * is_in_every_scan + !source->is_wide;
}

static int by_rank(const void *first, const void *second) {
    const Source *a = first, *b = second;
    int order = ORDER(source_verdict(a), source_verdict(b));
    if (!order) order = ORDER(merit(b), merit(a));
    if (!order) order = ORDER(b->significance, a->significance);
    return order ? order : ORDER(a->best, b->best);
}

void sources_rank(Survey *survey, size_t count) {
    if (count) qsort(survey->sources, count, sizeof(Source), by_rank);
}

bool verdicts_give(Survey *survey, Error *error) {
    for (size_t i = 0; i < survey->source_count; i++) {
        Source *source = &survey->sources[i];
        measure_drift(survey, source);
        source->reason = stands_clear(source->significance) ? UNEXPLAINED : LIKE_NOISE;
    }
    if (!repeats_chain(survey, error)) return false;
    for (size_t i = 0; i < survey->source_count; i++) {
        Source *source = &survey->sources[i];
        if (source->reason == LIKE_NOISE) continue;
        source->reason = first_reason(survey, source);
        count_scans(survey, source);
    }
    if (!repeats_reject(survey, error) || !repeats_join(survey, error)) return false;
    sources_rank(survey, survey->source_count);
    return true;
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[] = {"candidate", "interference", "noise"};
    return names[verdict];
}

PRINTF_LIKE(2) static void say(Words *words, const char *format, ...) {
    size_t used = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, arguments);
    va_end(arguments);
}

static void say_elsewhere(Words *words, const Coverage *own, const Coverage *other, bool is_faint) {
    bool are_named = *own->target && *other->target && strcmp(own->target, other->target) != 0;
    if (are_named) say(words, "seen at %s, and ", own->target);
    say(words, "also %s%swhile pointing elsewhere", are_named ? "" : "seen ",
        is_faint ? "below the threshold " : "");
    if (are_named) say(words, ", at %s", other->target);
    if (own->scan == other->scan) say(words, ", as the telescope sweeps on");
}

static void say_steady(Words *words, const Survey *survey, const Source *source) {
    const Detection *best = source_best(survey, source);
    const Coverage *own = &survey->workunits[best->workunit];
    if (source->is_wide)
        say(words, "does not drift beyond its own width of %.0f Hz", best->path.width);
    else if (source->rate_doubt <= FINE_DRIFT)
        say(words, "does not drift, to within %.1g Hz/s", source->rate_doubt);
    else
        say(words, "does not drift, though %.*f Hz/s might not show", source->rate_doubt < 10,
            source->rate_doubt);
    if (own->overflow && source->rate == 0 && best->path.kind != TRACK)
        say(words, "; its search overflowed at %.2g Hz/s", own->drift_reached);
}

static void say_merits(Words *words, const Survey *survey, const Source *source) {
    const Detection *best = source_best(survey, source);
    say(words, "drifts");
    if (source->is_wide) say(words, ", but spreads or strays by %.0f Hz", best->path.width);
    if (source->days > 1) say(words, "; returns on %u days at one barycentric frequency", source->days);
    if (source->scans_on > 1)
        say(words, "; in %u of %u scans of its target", source->scans_seen, source->scans_on);
    if (!source->scans_off)
        say(words, "; no scan of another place tests it");
    else
        say(words, "; %s %u scan%s of other places", source->looked_below ? "no trace in" : "not listed in",
            source->scans_off, plural(source->scans_off));
}

Words reason_in_words(const Survey *survey, const Source *source) {
    const Coverage *own = &survey->workunits[source_best(survey, source)->workunit];
    Words words;
    words.text[0] = '\0';
    switch ((Reason)source->reason) {
    case UNEXPLAINED: say_merits(&words, survey, source); break;
    case SEEN_ELSEWHERE:
    case FAINT_ELSEWHERE:
        say_elsewhere(&words, own, &survey->workunits[source->witness], source->reason == FAINT_ELSEWHERE);
        break;
    case IN_ZONE: {
        const Zone *zone = &survey->zones.items[source->witness];
        say(&words, "in the zone from %.12g to %.12g Hz", zone->band.low_hz, zone->band.high_hz);
        if (*zone->label) say(&words, ": %s", zone->label);
        break;
    }
    case STEADY: say_steady(&words, survey, source); break;
    case FREQUENCY_RECURS:
    case PERIOD_RECURS:
        say(&words, "its %s recurs at %u or more places on the sky",
            source->reason == PERIOD_RECURS ? "period" : "frequency", source->witness);
        break;
    case LIKE_NOISE: strcpy(words.text, "noise alone gives as much"); break;
    }
    return words;
}
