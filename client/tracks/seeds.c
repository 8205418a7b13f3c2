#include "client/tracks/seeds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "client/tracks/tree.h"
#include "dsp/elementary.h"
#include "dsp/random.h"

bool tree_track_is_planned(const TrackPlan *plan, const TreeTrack *track) {
    const TrackSpan *span = span_of(plan, track->spectra);
    return span && track->sum >= span->threshold && track->first % span->spectra == 0 &&
           track->first < plan->spectra && track->slope < span->spectra && track->shear >= -plan->shears &&
           track->shear < plan->shears && track->cell >= plan->first_cell &&
           track->cell < plan->first_cell + (int32_t)plan->cell_count;
}

static int by_place(const void *a, const void *b) {
    const TreeTrack *first = a, *second = b;
    const int32_t keys[][2] = {{first->shear, second->shear},     {first->cell, second->cell},
                               {first->spectra, second->spectra}, {first->first, second->first},
                               {first->slope, second->slope},     {first->sum, second->sum}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

// ---- Checks on a screen

static bool all_are_planned(const TrackPass *pass, const TreeTracks *sent, Error *error) {
    for (const TreeTrack *track = sent->items; track < sent->items + sent->count; track++)
        if (!tree_track_is_planned(pass->plan, track) || track->shear < pass->first_shear ||
            track->shear >= pass->end_shear)
            return FAIL(error, ERROR_DEVICE, "a track is garbled");
    return true;
}

// Sums a strip of the pass again, a fiftieth of it, to see that the screen missed nothing there.
static bool strip_is_whole(const TrackPass *pass, const TreeTracks *sent, Error *error) {
    enum { FEWEST_BOXES = 32, SHARE = 50 };
    uint32_t boxes = pass->cell_count / TRACK_BOX, shears = (uint32_t)(pass->end_shear - pass->first_shear);
    uint32_t strip_shears = MIN(shears, 4),
             strip_boxes = MIN(MAX(boxes / SHARE * shears / strip_shears, FEWEST_BOXES), boxes);
    uint64_t salt = (uint64_t)(uint8_t)pass->cells[0].re << 32 | (uint32_t)pass->base_shear;
    TrackPass strip = *pass;
    strip.first_shear += (int32_t)(random_at(salt, 0) % (shears - strip_shears + 1));
    strip.end_shear = strip.first_shear + (int32_t)strip_shears;
    strip.first_cell += (int32_t)(random_at(salt, 1) % (boxes - strip_boxes + 1) * TRACK_BOX);
    strip.cell_count = strip_boxes * TRACK_BOX;
    TreeTracks own = {0};
    bool whole = tree_sum_pass(&strip, (TreeOptions){0}, (StopToken){0}, &own, error);
    for (size_t i = 0; whole && i < own.count; i++)
        whole =
            (sent->count && bsearch(&own.items[i], sent->items, sent->count, sizeof(TreeTrack), by_place)) ||
            FAIL(error, ERROR_DEVICE, "a track at shear %d was missed", own.items[i].shear);
    free(own.items);
    return whole;
}

// ---- Strongest first, then mask

typedef struct {
    double log_odds;
    TreeTrack track;
} Ranked;

static Ranked ranked(const TrackPlan *plan, TreeTrack track) {
    const TrackSpan *span = span_of(plan, track.spectra);
    return (Ranked){log_seed_odds(span, span->spectra, track.sum / plan->unit) - exact_log(span->share),
                    track};
}

static int by_rising_odds(const void *a, const void *b) {
    const Ranked *first = a, *second = b;
    if (first->log_odds != second->log_odds) return first->log_odds < second->log_odds ? -1 : 1;
    return by_place(&first->track, &second->track);
}

static size_t mask_index(const TrackPlan *plan, uint32_t spectrum, int64_t cell) {
    return (size_t)spectrum * 2 * plan->length + cell_in_row(plan, cell);
}

// Masked cells count as plain noise.
static bool stands_alone(const TrackPass *pass, const TreeTrack *track, const uint8_t *mask, bool *is_right) {
    const TrackPlan *plan = pass->plan;
    uint32_t sum = 0, unmasked_sum = 0, masked = 0;
    for (uint32_t t = track->first; t < (uint32_t)track->first + track->spectra; t++) {
        size_t index = mask_index(plan, t, tree_track_cell(plan, track, t));
        uint32_t power = tree_track_power(pass, track, t), is_masked = mask[index / 8] >> index % 8 & 1;
        sum += power;
        unmasked_sum += is_masked ? 0 : power;
        masked += is_masked;
    }
    *is_right = sum == track->sum;
    return unmasked_sum + masked * plan->unit >= span_of(plan, track->spectra)->threshold;
}

static void mask_track(const TrackPlan *plan, const TreeTrack *track, uint8_t *mask) {
    enum { REACH = 3 }; // cells: a tone's main lobe
    for (uint32_t t = track->first; t < (uint32_t)track->first + track->spectra; t++)
        for (int64_t centre = tree_track_cell(plan, track, t), cell = centre - REACH; cell <= centre + REACH;
             cell++) {
            size_t index = mask_index(plan, t, cell);
            mask[index / 8] |= 1 << index % 8;
        }
}

// Moves those that are kept to the front.
static bool sift(const TrackPass *pass, Ranked *tracks, size_t *count, Error *error) {
    uint8_t *mask = allocate(pass->plan->spectra, 2 * pass->plan->length / 8, error);
    bool is_right = true;
    size_t kept = 0;
    for (size_t i = 0; mask && is_right && i < *count; i++) {
        if (!stands_alone(pass, &tracks[i].track, mask, &is_right)) continue;
        mask_track(pass->plan, &tracks[i].track, mask);
        tracks[kept++] = tracks[i];
    }
    *count = kept;
    bool done = mask && (is_right || FAIL(error, ERROR_DEVICE, "the sum of a track is wrong"));
    free(mask);
    return done;
}

bool seeds_add_pass(Seeds *seeds, const TrackPass *pass, TreeTracks *sent, double odds, Error *error) {
    if (!all_are_planned(pass, sent, error)) return false;
    size_t count = sent->count;
    if (count) qsort(sent->items, count, sizeof(TreeTrack), by_place);
    Ranked *tracks =
        strip_is_whole(pass, sent, error) ? allocate(count + seeds->count, sizeof *tracks, error) : NULL;
    if (!tracks) return false;
    for (size_t i = 0; i < count; i++) tracks[i] = ranked(pass->plan, sent->items[i]);
    qsort(tracks, count, sizeof *tracks, by_rising_odds);
    bool done = sift(pass, tracks, &count, error);
    if (done) {
        for (size_t i = 0; i < seeds->count; i++) tracks[count++] = ranked(pass->plan, seeds->items[i]);
        qsort(tracks, count, sizeof *tracks, by_rising_odds);
        seeds->count = (uint32_t)MIN(count, MOST_SEEDS);
        for (size_t i = 0; i < seeds->count; i++) seeds->items[i] = tracks[i].track;
        for (size_t i = seeds->count; i < count; i++)
            seeds->left_out += tracks[i].log_odds <= exact_log(odds);
    }
    free(tracks);
    return done;
}
