#include "client/tracks/ridges.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/gamma.h"

// The window makes neighbouring bins alike, so that so many say as much as one would alone.
static const double BINS_ALIKE = 1.5;

// Evidence is the log of a likelihood ratio. With less than this a ridge is left to the trees, which know its
// odds.
static const double EVIDENCE_TO_CUT = 60;

// ---- Where to begin: runs of 1, 4, 16, 64 or 256 bins of one frame that noise does not give

enum { WIDTHS = 5 };

typedef struct {
    float excess;
    uint32_t frame, low, width;
} Start;

typedef struct {
    Start *items;
    size_t count, capacity;
    float thresholds[WIDTHS];
} Starts;

// Of each few runs only the highest, which bounds the list.
INLINED bool note_starts(const Batch *sums, size_t count, uint32_t group, int log4_width, Starts *starts,
                         Error *error) {
    enum { FEW = 32 };
    uint32_t width = 1U << 2 * log4_width, step = MAX(width / 2, 1);
    float threshold = starts->thresholds[log4_width];
    for (size_t first = 0; first < count; first += FEW) {
        size_t end = MIN(first + FEW, count);
        BatchBits signs = {0};
        for (size_t i = first; i < end; i++) signs |= (BatchBits)(threshold - sums[i]);
        for (uint32_t lane = 0; lane < BATCH; lane++) {
            if (!(signs[lane] >> 31)) continue;
            size_t best = first;
            for (size_t i = first; i < end; i++) best = sums[i][lane] > sums[best][lane] ? i : best;
            Start *items = reserve(starts->items, &starts->capacity, starts->count + 1, sizeof *items, error);
            if (!items) return false;
            starts->items = items;
            items[starts->count++] =
                (Start){sums[best][lane] - (float)width, group * BATCH + lane, best * step, width};
        }
    }
    return true;
}

// Wider runs overlap by half.
ALSO_FOR_AVX2 static bool find_starts(const Spectrogram *spectrogram, uint32_t group, Starts *starts,
                                      Error *error) {
    size_t count = spectrogram->plan->length;
    Batch *halves = (Batch *)spectrogram->points, *sums = halves + count;
    spectrogram_powers(spectrogram, group, halves);
    if (!note_starts(halves, count, group, 0, starts, error)) return false;
    for (int log4_width = 1; log4_width < WIDTHS; log4_width++) {
        for (int halving = log4_width == 1; halving < 2; halving++) {
            count /= 2;
            for (size_t i = 0; i < count; i++) halves[i] = halves[2 * i] + halves[2 * i + 1];
        }
        for (size_t i = 0; i + 1 < count; i++) sums[i] = halves[i] + halves[i + 1];
        if (!note_starts(sums, count - 1, group, log4_width, starts, error)) return false;
    }
    return true;
}

static int by_falling_excess(const void *a, const void *b) {
    const Start *first = a, *second = b;
    if (first->excess != second->excess) return first->excess > second->excess ? -1 : 1;
    if (first->frame != second->frame) return first->frame < second->frame ? -1 : 1;
    if (first->low != second->low) return first->low < second->low ? -1 : 1;
    return (first->width > second->width) - (first->width < second->width);
}

static bool list_starts(const Spectrogram *spectrogram, Starts *starts, Error *error) {
    const double log_chance = -20;
    for (int i = 0; i < WIDTHS; i++) {
        double width = 1 << 2 * i, independent = fmax(width / BINS_ALIKE, 1);
        starts->thresholds[i] =
            (float)(inverse_log_gamma_tail(independent, log_chance) * width / independent);
    }
    for (uint32_t group = 0; group < spectrogram->groups; group++)
        if (!find_starts(spectrogram, group, starts, error)) return false;
    if (starts->count) qsort(starts->items, starts->count, sizeof(Start), by_falling_excess);
    return true;
}

static bool is_still_there(const Spectrogram *spectrogram, const Starts *starts, const Start *start) {
    float sum = 0;
    for (uint32_t i = 0; i < start->width; i++)
        sum += spectrogram_power(spectrogram, start->frame, start->low + i);
    return sum > starts->thresholds[__builtin_ctz(start->width) / 2];
}

// ---- A ridge in one frame

typedef struct {
    uint32_t frame;
    int32_t low, high; // its bins, both included
    double bins;       // those that count
    double centre, spread, mean, excess, evidence;
} Blob;

// What a bin's power p says for its being at some level, and not noise, is gain * p - cost.
typedef struct {
    double gain, cost;
} Level;

static const Level BRIGHT = {0.875, 2.0794}, DIM = {0.6667, 1.0986}, FAINT = {0.3333, 0.4055}; // 8, 3 and 1.5

// Moves an edge outward as far as pays, looking on until that has become hopeless.
static void grow_edge(const Spectrogram *spectrogram, uint32_t frame, Level level, int32_t *edge,
                      int32_t step) {
    const double hopeless = 8;
    double sum = 0, best = 0;
    for (int32_t bin = *edge + step;
         bin >= 0 && bin < (int32_t)spectrogram->plan->length && sum > best - hopeless; bin += step) {
        // Without the cap, a bright line would pay for a long bridge to it.
        sum += level.gain * fmin(spectrogram_power(spectrogram, frame, bin), 12) - level.cost;
        if (sum > best) best = sum, *edge = bin;
    }
}

// What the frames before say of the next blob. Something that crosses the ridge must not carry it off, so
// only the bins within `reach` of the centre count toward where the blob is, and no power counts for more
// than `brightest`.
typedef struct {
    double centre, leeway; // where its highest bin may be
    double bins, reach, brightest;
} Expected;

static Blob grow_blob(const Spectrogram *spectrogram, Blob blob, Level level, const Expected *expected) {
    grow_edge(spectrogram, blob.frame, level, &blob.low, -1);
    grow_edge(spectrogram, blob.frame, level, &blob.high, 1);
    double sum = 0, mass = 0, moment = 0, square = 0;
    blob.bins = blob.excess = 0;
    for (int32_t bin = blob.low; bin <= blob.high; bin++) {
        double power = spectrogram_power(spectrogram, blob.frame, bin), offset = bin - expected->centre;
        if (fabs(offset) > expected->reach) continue;
        double capped = fmin(power, expected->brightest),
               weight = fmax(level.gain * capped - level.cost, 1e-9);
        blob.bins++, blob.excess += power - 1, sum += capped;
        mass += weight, moment += weight * offset, square += weight * offset * offset;
    }
    double offset = moment / mass;
    blob.centre = expected->centre + offset;
    blob.spread = 1.7 * sqrt(fmax(square / mass - offset * offset, 0)); // half the width of a flat top
    blob.mean = sum / blob.bins;
    blob.evidence = (level.gain * sum - level.cost * blob.bins) / BINS_ALIKE;
    return blob;
}

// Noise around a tone often passes for something wide and faint, so a blob pays for being wider than was
// expected.
static double merit(const Blob *blob, const Expected *expected) {
    return blob->evidence - 3 * exact_log(fmax((blob->bins + 2) / (expected->bins + 2), 1));
}

// Its evidence pays for the choice of its highest bin and of its edges.
static Blob find_blob(const Spectrogram *spectrogram, uint32_t frame, const Expected *expected) {
    const double clear = 15, wide = 16;
    Blob peak = {.frame = frame, .evidence = -INFINITY};
    double highest = 0, last = fmin(expected->centre + expected->leeway, spectrogram->plan->length - 1);
    for (int32_t bin = (int32_t)ceil(fmax(expected->centre - expected->leeway, 0)); bin <= last; bin++) {
        double power = spectrogram_power(spectrogram, frame, bin);
        if (power > highest) highest = power, peak.low = peak.high = bin;
    }
    if (highest == 0) return peak;
    Blob blob = grow_blob(spectrogram, peak, BRIGHT, expected);
    for (int i = 0; i < 2 && (blob.evidence < clear || fmax(blob.bins, expected->bins) >= wide); i++) {
        Blob other = grow_blob(spectrogram, blob, i ? FAINT : DIM, expected);
        if (merit(&other, expected) > merit(&blob, expected) + 1) blob = other;
    }
    blob.evidence -= exact_log(2 * expected->leeway + 1) + 1.5;
    return blob;
}

// ---- A ridge through the frames

// A ridge that was left in.
typedef struct {
    TrackLine line;
    uint32_t first_frame, last_frame;
} Spared;

typedef struct {
    Spectrogram *spectrogram;
    Blob *blobs; // room for a ridge that runs either way from its middle
    Path path;
    Spared *spared;
    size_t spared_count, spared_capacity;
} Tracer;

// The latest stretch of a ridge that is straight, but for a few blobs running where something crossed it.
typedef struct {
    LineSums sums;
    int off_line; // blobs running
} Straight;

enum { SURELY_STRAIGHT = 8, LONGEST_CROSSING = 10 }; // blobs

static void straight_add(Straight *straight, const Blob *blob) {
    if (straight->sums.count >= 2) {
        TrackLine line = line_sums_fit(&straight->sums);
        if (fabs(line_at(line, blob->frame / 2.0) - blob->centre) > plain_tone_stray(line.slope)) {
            if (straight->sums.count >= SURELY_STRAIGHT && ++straight->off_line <= LONGEST_CROSSING) return;
            straight->sums = (LineSums){0};
        }
    }
    straight->off_line = 0;
    line_sums_add(&straight->sums, blob->frame / 2.0, blob->centre);
}

// `before` is a few blobs behind `end`, and the line is where they are thought to lead.
static Blob next_blob(const Spectrogram *spectrogram, uint32_t frame, const Blob *end, const Blob *before,
                      TrackLine line) {
    double bins = fmin(end->bins, before->bins),
           spread = fmin(end->spread, before->spread) * (before == end ? 2 : 1);
    double leeway = spread + 1.5 + fabs((double)frame - end->frame) * (0.5 + 0.1 * fabs(line.slope));
    Expected expected = {line_at(line, frame / 2.0), leeway, bins, leeway + 1.5 * bins + 8,
                         12 + 8 * fmax(end->mean, before->mean)};
    return find_blob(spectrogram, frame, &expected);
}

static TrackLine line_through(const Blob *before, const Blob *end) {
    double slope =
        before == end ? 0 : 2 * (end->centre - before->centre) / ((double)end->frame - before->frame);
    return (TrackLine){end->centre - slope * end->frame / 2, slope};
}

// Steps from the `end` blob away from the `other` end, past frames where the ridge is lost or was cut out
// with a stronger one. Returns the new end: where the evidence for going on was highest.
static Blob *follow_ridge(const Spectrogram *spectrogram, Blob *end, const Blob *other, int step) {
    const double give_up = 25, lost_frame = 3;
    Straight straight = {0};
    for (const Blob *blob = other; blob != end + step; blob += step) straight_add(&straight, blob);
    Blob *best_end = end;
    double since_best = 0;
    for (int64_t frame = (int64_t)end->frame + step;
         frame >= 0 && frame < spectrogram->frames && since_best > -give_up; frame += step) {
        const Blob *before = end - step * MIN(llabs(end - other), 4);
        bool is_straight = straight.sums.count >= SURELY_STRAIGHT;
        TrackLine line = is_straight ? line_sums_fit(&straight.sums) : line_through(before, end);
        double centre = line_at(line, (double)frame / 2);
        if (centre < -0.5 || centre >= spectrogram->plan->length - 0.5) break;
        bool was_cut = spectrogram_power(spectrogram, (uint32_t)frame, (uint32_t)(centre + 0.5)) == 0;
        Blob blob = next_blob(spectrogram, (uint32_t)frame, end, before, line);
        if (blob.evidence <= 0 && is_straight && !was_cut) // it may have turned
            blob = next_blob(spectrogram, (uint32_t)frame, end, before, line_through(before, end));
        if (blob.evidence <= 0) {
            since_best -= was_cut ? lost_frame / 8 : lost_frame;
            continue;
        }
        *(end += step) = blob;
        straight_add(&straight, end);
        since_best += blob.evidence;
        if (since_best > 0) since_best = 0, best_end = end;
    }
    return best_end;
}

static void cut_frames(Spectrogram *spectrogram, const Blob *from, const Blob *to) {
    for (uint32_t frame = from->frame; frame == from->frame || frame < to->frame; frame++) {
        double share = to == from ? 0 : (double)(frame - from->frame) / (to->frame - from->frame);
        double low = from->low + share * (to->low - from->low),
               high = from->high + share * (to->high - from->high);
        double skirt = 2 + fmin((high - low) / 4, 32);
        spectrogram_cut(spectrogram, frame, (uint32_t)fmax(low - skirt, 0),
                        (uint32_t)fmin(high + skirt + 1, spectrogram->plan->length));
    }
}

static bool is_spared(const Tracer *tracer, const Start *start) {
    double bin = start->low + (start->width - 1) / 2.0 - tracer->spectrogram->plan->bins_below;
    for (const Spared *at = tracer->spared; at < tracer->spared + tracer->spared_count; at++)
        if (start->frame >= at->first_frame && start->frame <= at->last_frame &&
            fabs(line_at(at->line, start->frame / 2.0) - bin) <= 2 + start->width / 2.0)
            return true;
    return false;
}

// A plain tone that fades in and out of the frames' noise is measured better by the trees, if they reach its
// slope.
static bool suits_the_trees(Tracer *tracer, double power, TrackLine *line) {
    const double faint = 36;
    return power < faint && path_is_straight(&tracer->path, 0.7, line) &&
           2 * fabs(line->slope) < tracer->spectrogram->plan->shears;
}

static bool spare(Tracer *tracer, Spared ridge, Error *error) {
    Spared *all =
        reserve(tracer->spared, &tracer->spared_capacity, tracer->spared_count + 1, sizeof *all, error);
    if (!all) return false;
    tracer->spared = all;
    all[tracer->spared_count++] = ridge;
    return true;
}

static bool take_ridge(Tracer *tracer, const Start *start, Pieces *pieces, Error *error) {
    Spectrogram *spectrogram = tracer->spectrogram;
    const TrackPlan *plan = spectrogram->plan;
    Blob *middle = tracer->blobs + spectrogram->frames;
    double half_width = (start->width - 1) / 2.0;
    *middle = find_blob(spectrogram, start->frame,
                        &(Expected){start->low + half_width, half_width, start->width, INFINITY, INFINITY});
    Blob *last = follow_ridge(spectrogram, middle, middle, 1),
         *first = follow_ridge(spectrogram, middle, last, -1);

    double evidence = 0, excess = 0;
    for (const Blob *blob = first; blob <= last; blob++) {
        evidence += blob->evidence;
        excess += blob->excess;
        // The frames at the two ends are half empty, so what they see lies further in.
        double time = fmin(fmax(blob->frame / 2.0, 0.15), plan->spectra - 0.15);
        tracer->path.points[blob - first] = (PathPoint){(float)time, (float)(blob->centre - plan->bins_below),
                                                        (float)blob->spread, (float)(blob->bins - 1) / 2};
    }
    if (evidence < EVIDENCE_TO_CUT) return true;
    tracer->path.count = (size_t)(last - first + 1);
    double power = 1 + excess / (last->frame - first->frame + 1);
    Spared ridge = {.first_frame = first->frame, .last_frame = last->frame};
    if (suits_the_trees(tracer, power, &ridge.line)) return spare(tracer, ridge, error);
    for (const Blob *blob = first; blob <= last; blob++) cut_frames(spectrogram, blob, blob + (blob < last));
    if (pieces->count >= MAX_TRACKS) {
        pieces->left_out++;
        return true;
    }
    // Frames overlap, so they hold each piece of evidence twice.
    Piece piece = {.count = tracer->path.count,
                   .power = power,
                   .significance = evidence / 2 - exact_log((double)spectrogram->frames * plan->length)};
    return pieces_add(pieces, piece, tracer->path.points, error);
}

bool cut_out_ridges(Spectrogram *spectrogram, StopToken stop_token, Pieces *pieces, Error *error) {
    Starts starts = {0};
    Tracer tracer = {.spectrogram = spectrogram,
                     .blobs = allocate(2 * (size_t)spectrogram->frames, sizeof(Blob), error),
                     .path = {allocate(spectrogram->frames, sizeof(PathPoint), error), 0,
                              allocate(spectrogram->frames, sizeof(double), error)}};
    bool done =
        tracer.blobs && tracer.path.points && tracer.path.scratch && list_starts(spectrogram, &starts, error);
    for (size_t i = 0; done && i < starts.count; i++) {
        if (!is_still_there(spectrogram, &starts, &starts.items[i]) || is_spared(&tracer, &starts.items[i]))
            continue;
        if (!may_proceed(stop_token)) break;
        done = take_ridge(&tracer, &starts.items[i], pieces, error);
    }
    free(starts.items);
    free(tracer.blobs);
    free(tracer.path.points);
    free(tracer.path.scratch);
    free(tracer.spared);
    return done;
}
