#include "validator/compare.h"

#include <stdlib.h>

#include "base/memory.h"
#include "validator/signal_index.h"
#include "workunits/identity.h"

static Claim nearest_claim(Claim claim, const Result *other, SignalIndex *index) {
    SignalKind kind = claim.signal->kind;
    if (claim.number == 0) return (Claim){other->has_best[kind] ? &other->best[kind] : NULL, 0};
    const Signal *nearest = signal_index_nearest(index, claim.signal);
    return (Claim){nearest, nearest ? (size_t)(nearest - other->signals) + 1 : 0};
}

static void record(Claim claim, Claim nearest, Side *side, Gap *worst) {
    Gap gap = nearest.signal ? signal_gap(claim.signal, nearest.signal, FOR_COMPARISON) : (Gap){0};
    bool matched = nearest.signal && gap.size <= 1;
    Tally *tally = claim.number ? &side->reported[claim.signal->kind] : &side->bests;
    tally->claimed++;
    tally->matched += matched;
    side->all.claimed++;
    side->all.matched += matched;
    if (!matched)
        side->misses[side->miss_count++] = (Miss){claim, nearest, gap};
    else if (!worst->rule || gap.size > worst->size)
        *worst = gap;
}

static bool match_side(const Result *own, const Result *other, Side *side, Gap *worst, Error *error) {
    size_t count = claim_count(own);
    side->misses = allocate(count, sizeof *side->misses, error);
    if (!side->misses) return false;
    SignalIndex *index = signal_index_create(other->signals, other->count, FOR_COMPARISON, error);
    if (!index) return false;
    for (size_t i = 0; i < count; i++) {
        Claim claim = claim_at(own, i);
        record(claim, nearest_claim(claim, other, index), side, worst);
    }
    bool finished = signal_index_check(index, error);
    signal_index_destroy(index);
    return finished;
}

static Similarity similarity_of(Tally tally, size_t claimed_by_other) {
    if (tally.claimed == 0) return claimed_by_other ? DIFFERENT : STRONGLY_SIMILAR;
    if (2 * tally.matched < tally.claimed) return DIFFERENT;
    return tally.matched == tally.claimed ? STRONGLY_SIMILAR : WEAKLY_SIMILAR;
}

static bool are_comparable(const ResultFile *a, const ResultFile *b, Error *obstacle) {
    if (!same_workunit(&a->header, &b->header, obstacle))
        return FAIL_IN(obstacle, "they are for different workunits");
    if (a->result.tracks_left_out != b->result.tracks_left_out)
        return FAIL(obstacle, ERROR_INPUT, "one left out %u tracks, and the other %u",
                    a->result.tracks_left_out, b->result.tracks_left_out);
    // Tracks have no best, so a search for them alone finds nothing at all in silence.
    bool may_be_empty = settings_ask_for_tracks(&a->header.settings);
    if (claim_count(&a->result) + claim_count(&b->result) == 0 && !may_be_empty)
        return FAIL(obstacle, ERROR_INPUT,
                    "neither holds a signal or a best, so there is nothing to agree on");
    return true;
}

bool compare_results(const ResultFile *a, const ResultFile *b, Comparison *comparison, Error *error) {
    *comparison = (Comparison){.similarity = DIFFERENT};
    comparison->comparable = are_comparable(a, b, &comparison->obstacle);
    if (!comparison->comparable) return true;

    Side *sides = comparison->sides;
    if (!match_side(&a->result, &b->result, &sides[0], &comparison->worst, error) ||
        !match_side(&b->result, &a->result, &sides[1], &comparison->worst, error))
        return false;
    Similarity first = similarity_of(sides[0].all, sides[1].all.claimed);
    Similarity second = similarity_of(sides[1].all, sides[0].all.claimed);
    comparison->similarity = first < second ? first : second;
    return true;
}

void comparison_free(Comparison *comparison) {
    free(comparison->sides[0].misses);
    free(comparison->sides[1].misses);
    *comparison = (Comparison){0};
}

const char *similarity_name(Similarity similarity) {
    static const char *const names[] = {"different", "weakly similar", "strongly similar"};
    return names[similarity];
}
