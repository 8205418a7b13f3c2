#include "candidates/groups.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    NEIGHBOURS = 400, // how far apart in frequency order two tracks are still compared: it bounds the time
    MOST_SMEAR = 32,  // bins that a signal may cross within a detection at the wrong rate
    MUCH_WIDER = 4,
    MOST_HARMONICS = 8,
};

// Across a gap, a rate too rough to predict anything earns no more room than this, in Hz.
static const double MOST_WANDER = 2;
static const double PERIOD_TOLERANCE = 0.02;

typedef struct {
    Track track;
    size_t index;
    size_t host; // of the much narrower track that it fits best
    double host_misfit;
} Member;

static int by_kind_and_freq(const void *first, const void *second) {
    const Member *a = first, *b = second;
    if (a->track.kind != b->track.kind) return a->track.kind < b->track.kind ? -1 : 1;
    if (a->track.kind == AUTOCORR && a->track.period != b->track.period)
        return a->track.period < b->track.period ? -1 : 1;
    if (a->track.freq != b->track.freq) return a->track.freq < b->track.freq ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool periods_agree(const Track *a, const Track *b) {
    if (a->kind == SPIKE || a->kind == GAUSSIAN) return true;
    if (a->kind == AUTOCORR) return fabs(a->period - b->period) * a->width < 1.5; // its bin is the whole band
    // Bursts that are close together pair up in many ways.
    bool overlap = 2 * fabs(a->time - b->time) < a->duration + b->duration;
    if (a->kind == TRIPLET && overlap && a->rate == b->rate) return true;
    double ratio = a->period > b->period ? a->period / b->period : b->period / a->period;
    return ratio < MOST_HARMONICS + 0.5 && fabs(ratio - rint(ratio)) < PERIOD_TOLERANCE;
}

// How far `wide` lies from where `narrow` would be by then. Up to 1, they are one signal.
static double misfit(const Track *narrow, const Track *wide, double longest_gap) {
    double elapsed = wide->time - narrow->time, gap = fabs(elapsed) - (narrow->duration + wide->duration) / 2;
    if (gap > longest_gap || !periods_agree(narrow, wide)) return INFINITY;
    if (narrow->kind == AUTOCORR) return 2 * fabs(narrow->freq - wide->freq) / wide->width;

    double smear = fabs(narrow->rate - wide->rate) * wide->duration;
    if (smear > MOST_SMEAR * wide->width) return INFINITY;
    double wander = 2 * narrow->width / narrow->duration * fabs(elapsed);
    if (gap > 2 * narrow->duration) wander = fmin(wander, MOST_WANDER);
    double room = 0.75 * (narrow->width + wide->width) + smear / 2 + wander;
    return fabs(narrow->freq + narrow->rate * elapsed - wide->freq) / room;
}

static size_t root_of(size_t *group, size_t index) {
    while (group[index] != index) index = group[index] = group[group[index]];
    return index;
}

static void unite(size_t *group, size_t a, size_t b) {
    a = root_of(group, a);
    b = root_of(group, b);
    group[a > b ? a : b] = a > b ? b : a;
}

typedef enum { CHOOSE_HOSTS, JOIN_EQUALS } Pass;

// A wide track may fit two narrow signals, and must not weld them: it joins the better one and nothing else.
static void compare(Pass pass, Member *a, Member *b, double longest_gap, size_t *group) {
    Member *narrow = a->track.width <= b->track.width ? a : b, *wide = narrow == a ? b : a;
    bool equals = wide->track.width < MUCH_WIDER * narrow->track.width;
    bool unhosted = a->host == a->index && b->host == b->index;
    if (pass == CHOOSE_HOSTS ? equals : !(equals && unhosted)) return;
    double distance = misfit(&narrow->track, &wide->track, longest_gap);
    if (pass == JOIN_EQUALS && distance <= 1) unite(group, a->index, b->index);
    if (pass == CHOOSE_HOSTS && distance <= wide->host_misfit) {
        wide->host = narrow->index;
        wide->host_misfit = distance;
    }
}

static void compare_neighbours(Pass pass, Member *members, size_t count, double longest_gap, size_t *group) {
    for (Member *a = members, *end = members + count; a < end; a++)
        for (Member *b = a + 1; b < end && b - a <= NEIGHBOURS && b->track.kind == a->track.kind; b++)
            compare(pass, a, b, longest_gap, group);
}

bool tracks_group(const Track *tracks, size_t count, double longest_gap, size_t *group, Error *error) {
    Member *members = allocate(count, sizeof *members, error);
    if (!members) return false;
    for (size_t i = 0; i < count; i++) {
        members[i] = (Member){tracks[i], .index = i, .host = i, .host_misfit = 1};
        group[i] = i;
    }
    qsort(members, count, sizeof *members, by_kind_and_freq);
    compare_neighbours(CHOOSE_HOSTS, members, count, longest_gap, group);
    compare_neighbours(JOIN_EQUALS, members, count, longest_gap, group);
    for (size_t i = 0; i < count; i++) unite(group, members[i].index, members[i].host);
    for (size_t i = 0; i < count; i++) group[i] = root_of(group, i);
    free(members);
    return true;
}
