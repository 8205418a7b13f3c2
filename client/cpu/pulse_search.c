#include "client/cpu/pulse_search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum {
    TERM_COUNTS = MOST_TERMS - FEWEST_TERMS + 1,
    MOST_BINS = 2 * MOST_LANES,
    POINTS_BETWEEN_PAUSES = 1 << 20,
};

// A bar that has risen by this much is worth new limits.
static const float STALE_BAR = 0.01f;

struct PulseSearch {
    int16_t *points, *scratch;
    float *series, *sums;
    uint32_t *limits[TERM_COUNTS];

    const LengthPlan *at;
    const FoldScales *scales;
    float unit;       // what a mean power counts in the points
    float limits_bar; // the score that the limits stand for
    float excess_limit;
};

// One bin in one segment, whose powers are in `series`.
typedef struct {
    Place place;
    float mean, slack;
} Series;

// Lanes across bins are twice as fast as lanes along time, unless too few are filled or the points outgrow
// the caches.
static bool folds_one_bin(const LengthPlan *at) {
    return at->segment_length > (at->length < MOST_BINS ? 1U << 12 : 1U << 15);
}

PulseSearch *pulse_search_create(const Plan *plan, Error *error) {
    PulseSearch *search = allocate(1, sizeof *search, error);
    if (!search) return NULL;
    size_t longest = 0, points = 0, levels = 0;
    for (const LengthPlan *at = plan->lengths; at < plan->lengths + LOG_LENGTHS; at++) {
        if (at->pulse_pair_count == 0) continue;
        longest = MAX(longest, at->segment_length);
        levels = MAX(levels, at->fold_levels);
        points = MAX(points, (size_t)at->segment_length * (folds_one_bin(at) ? 1 : MOST_BINS));
    }
    search->points = allocate_large(points + FOLD_PADDING, sizeof(int16_t), error);
    search->scratch = allocate_aligned(levels * FOLD_SCRATCH, sizeof(int16_t), error);
    search->series = allocate(longest, sizeof(float), error);
    search->sums = allocate(longest, sizeof(float), error);
    bool made = search->points && search->scratch && search->series && search->sums;
    for (size_t i = 0; made && i < TERM_COUNTS; i++) {
        search->limits[i] =
            allocate((longest / (FEWEST_TERMS + i) + 1) * MAX_FOLD_LEVELS, sizeof(uint32_t), error);
        made = search->limits[i];
    }
    if (made) return search;
    pulse_search_destroy(search);
    return NULL;
}

void pulse_search_destroy(PulseSearch *search) {
    if (!search) return;
    free(search->points);
    free(search->scratch);
    free(search->series);
    free(search->sums);
    for (size_t i = 0; i < TERM_COUNTS; i++) free(search->limits[i]);
    free(search);
}

// A limit may be no higher than this. At level 0 a point that was cut off must pass it whatever is added,
// and later two sums within it must not overflow.
static float highest_limit(const PulseSearch *search, uint32_t level) {
    if (level == 0) return HIGHEST_POINT - (MOST_TERMS - 1) * search->unit - 1;
    return level + 1 < search->at->fold_levels ? INT16_MAX / 2 : INT16_MAX - 1;
}

// The finest unit at which no limit has to be lowered to fit. Any other would only be slower.
static float choose_unit(const LengthPlan *at, const FoldScales *scales) {
    uint32_t width = widest_group(MOST_TERMS, at->segment_length),
             level = at->fold_levels > 1 ? at->fold_levels - 2 : 0;
    float first_margin = 1 / fold_scale(scales, MOST_TERMS, 0, width);
    float deep_margin = 1 / fold_scale(scales, MOST_TERMS, level, width >> level);
    float unit = fminf(HIGHEST_POINT / (first_margin + MOST_TERMS), 0.5f * INT16_MAX / deep_margin);
    return floorf(fminf(fmaxf(unit, 1), (float)HIGHEST_POINT / MOST_TERMS));
}

// By how much a sum of powers over their mean may pass its number of adds, and not score above the bar.
static float allowance(const PulseSearch *search, uint32_t terms, uint32_t level, uint32_t width) {
    return search->limits_bar / fold_scale(search->scales, terms, level, width >> level) /
           (1 + search->scales->error);
}

// No sum within this limit scores above the bar, even if each of its points was rounded down by a half.
static uint32_t limit_for(const PulseSearch *search, uint32_t terms, uint32_t level, float allowed) {
    float limit = floorf(allowed * search->unit - 0.5f * (float)(terms << level)) - 1;
    if (search->limits_bar <= 0) limit = INT16_MIN;
    return (uint16_t)(int16_t)fmaxf(fminf(limit, highest_limit(search, level)), INT16_MIN) * 0x10001U;
}

static void set_limits(PulseSearch *search, float bar) {
    const LengthPlan *at = search->at;
    search->limits_bar = fminf(bar, 1);
    search->excess_limit = INFINITY;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        for (uint32_t width = narrowest_group(terms, at->segment_length);
             width <= widest_group(terms, at->segment_length); width++) {
            uint32_t *limits = search->limits[terms - FEWEST_TERMS] + (size_t)width * at->fold_levels;
            for (uint32_t level = 0; level < at->fold_levels; level++) {
                float allowed = allowance(search, terms, level, width);
                limits[level] = limit_for(search, terms, level, allowed);
                search->excess_limit =
                    fminf(search->excess_limit, allowed - (FOLD_HINGE - 1) * (float)(terms << level));
            }
        }
    }
}

void pulse_search_begin(PulseSearch *search, const Job *job, const LengthPlan *at) {
    if (search->at == at && search->limits_bar <= job->bars.pulse) return;
    search->at = at;
    search->scales = &job->setup->fold_scales[__builtin_ctz(at->length)];
    search->unit = choose_unit(at, search->scales);
    set_limits(search, job->bars.pulse);
}

// Early in a search the bar rises fast, and under stale limits every width would raise an alarm.
static void refresh_limits(PulseSearch *search, const Job *job) {
    if (fminf(job->bars.pulse, 1) > search->limits_bar + STALE_BAR) set_limits(search, job->bars.pulse);
}

static Series read_series(PulseSearch *search, const Job *job, const Powers *powers, uint32_t slot,
                          uint32_t segment) {
    float mean = read_segment(powers, slot, segment, search->series);
    return (Series){job_place(job, powers, PULSE, slot, segment), mean, bin_slack(powers->precision, mean)};
}

// Where the highest score so far may lie.
typedef struct {
    float least, most;
} Bracket;

static Bracket score_fold(PulseSearch *search, const Job *job, Series series, Fold fold, Bracket highest) {
    float tops[MAX_FOLD_LEVELS];
    job->setup->kernels->refold(search->series, fold, search->at->fold_levels, search->sums, tops);
    for (uint32_t level = 0; level < search->at->fold_levels; level++) {
        float scale = fold_scale(search->scales, fold.terms, level, fold_width(fold) >> level);
        float top = tops[level] / series.mean, score = (top - (float)(fold.terms << level)) * scale;
        float slack = top * series.slack * scale + fabsf(score) * search->scales->error;
        highest = (Bracket){fmaxf(highest.least, score - slack), fmaxf(highest.most, score + slack)};
    }
    return highest;
}

static bool score_group(PulseSearch *search, Job *job, Series series, FoldGroup group) {
    if (surely_silent(series.mean)) return true;
    Bracket score = {0, 0};
    for (uint32_t index = 0; index < group.terms - 1; index++) {
        Fold fold = fold_in_group(group, index);
        if (fold_exists(fold, search->at->segment_length))
            score = score_fold(search, job, series, fold, score);
    }
    series.place.folds = group_code(group);
    Proposal proposal =
        ranked_proposal(series.place, (score.least + score.most) / 2, (score.most - score.least) / 2, 1);
    return job_offer(job, proposal, series.mean, &job->bars.pulse);
}

// The points in hand: of the bin in `slot`, whose series has been read, or of a vector of bins from there.
typedef struct {
    const Powers *powers;
    uint32_t slot, segment;
    const Series *one_bin;
} Points;

static bool answer_alarm(PulseSearch *search, Job *job, Points points, FoldGroup group, uint32_t lanes) {
    if (points.one_bin) return score_group(search, job, *points.one_bin, group);
    for (uint32_t slot; next_slot(points.powers, points.slot, &lanes, &slot);) {
        Series series = read_series(search, job, points.powers, slot, points.segment);
        if (series.mean < points.powers->faintest || !score_group(search, job, series, group)) return false;
    }
    return true;
}

static bool sweep_terms(PulseSearch *search, Job *job, Points points, uint32_t terms) {
    const LengthPlan *at = search->at;
    const uint32_t end = widest_group(terms, at->segment_length) + 1,
                   stretch =
                       (POINTS_BETWEEN_PAUSES / FOLD_BUNDLE / MAX(at->segment_length, 1) + 1) * FOLD_BUNDLE;
    FoldSweep sweep = {
        .points = search->points,
        .one_bin = points.one_bin,
        .levels = at->fold_levels,
        .terms = terms,
        .width = narrowest_group(terms, at->segment_length),
        .unit = (int32_t)search->unit,
        .limits = search->limits[terms - FEWEST_TERMS],
        .scratch = search->scratch,
    };
    while (sweep.width < end) {
        refresh_limits(search, job);
        sweep.end_width = MIN(sweep.width + stretch, end);
        const bool alarmed = job->setup->kernels->sweep_folds(&sweep);
        for (uint32_t j = 0; alarmed && j < FOLD_BUNDLE; j++)
            if (sweep.alarms[j] &&
                !answer_alarm(search, job, points, (FoldGroup){terms, sweep.width + j}, sweep.alarms[j]))
                return false;
        sweep.width = MIN(sweep.width + (alarmed ? FOLD_BUNDLE : 0), sweep.end_width);
        if (sweep.width < end && !job_proceed(job)) return false;
    }
    return true;
}

static bool sweep_points(PulseSearch *search, Job *job, Points points) {
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        if (!sweep_terms(search, job, points, terms)) return false;
    }
    return true;
}

static bool fold_one_bin(PulseSearch *search, Job *job, const Powers *powers, uint32_t slot,
                         uint32_t segment) {
    if (slot == 0) return true;
    Series series = read_series(search, job, powers, slot, segment);
    if (surely_silent(series.mean)) return true;
    const size_t length = search->at->segment_length;
    float gain = search->unit * (1 + 2 * series.slack) / series.mean;
    for (size_t i = 0; i < length; i++) {
        float point = search->series[i] * gain - search->unit;
        search->points[i] = (int16_t)(point < HIGHEST_POINT ? lrintf(point) : HIGHEST_POINT);
    }
    memset(search->points + length, 0, FOLD_PADDING * sizeof(int16_t));
    return sweep_points(search, job, (Points){powers, slot, segment, &series}) && job_proceed(job);
}

// Looks at two vectors of bins.
static bool may_hold_pulse(const PulseSearch *search, const Kernels *kernels, Columns columns) {
    const uint32_t length = search->at->segment_length;
    if (length > LONGEST_HINGED_SEGMENT || kernels->scan_excess(columns, length, search->excess_limit))
        return true;
    columns.first += kernels->lanes;
    return kernels->scan_excess(columns, length, search->excess_limit);
}

static bool fold_many_bins(PulseSearch *search, Job *job, const Powers *powers, uint32_t slot,
                           uint32_t segment) {
    Columns columns = columns_from(powers, slot, segment_start(search->at, segment));
    const Kernels *kernels = job->setup->kernels;
    const size_t length = search->at->segment_length;
    refresh_limits(search, job);
    if (!may_hold_pulse(search, kernels, columns)) return true;
    kernels->round_points(columns, length, search->unit, search->points);
    memset(search->points + length * 2 * kernels->lanes, 0, FOLD_PADDING * sizeof(int16_t));
    return sweep_points(search, job, (Points){powers, slot, segment, NULL});
}

bool search_pulses(PulseSearch *search, Job *job, const Powers *powers, uint32_t first, uint32_t end) {
    const bool one_bin = folds_one_bin(search->at);
    const uint32_t step = one_bin ? 1 : 2 * job->setup->kernels->lanes;
    for (uint32_t slot = first; slot < end; slot += step) {
        if (!job_owns(job, slot / step)) continue;
        for (uint32_t segment = 0; segment < search->at->segment_count; segment++) {
            if (!job_proceed_to_segment(job, segment)) return false;
            if (!(one_bin ? fold_one_bin : fold_many_bins)(search, job, powers, slot, segment)) return false;
        }
    }
    job_lap(job, STAGE_PULSES);
    return true;
}
