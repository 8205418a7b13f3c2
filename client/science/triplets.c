// Triplets: three hot points, evenly spaced, with cold ones between.
#include <math.h>

#include "client/science/searches.h"

typedef struct {
    const Segment *segment;
    double threshold;
    const uint32_t *points; // the hot ones, in rising order
    uint32_t count;
} Heat;

static bool is_hot(const Heat *heat, uint32_t i) {
    return heat->segment->power[i] >= heat->threshold;
}

static bool show_triplet(const Site *site, const Segment *segment, uint32_t first, uint32_t last,
                         double peak) {
    double seconds = site_seconds(site, segment->start + (first + last) / 2.0 + 0.5);
    Sighting sighting = {
        .signal = site_signal(site, site->place.row, seconds),
        .reportable = true,
        .rank = peak / segment->mean,
    };
    sighting.signal.peak_power = to_single(sighting.rank);
    sighting.signal.mean_power = to_single(segment->mean);
    sighting.signal.period = to_single(site_seconds(site, (last - first) / 2.0));
    return site_show(site, &sighting);
}

// An odd distance has two middles, and the pair is reported for each that is hot.
static bool try_middles(const Site *site, const Heat *heat, uint32_t from, uint32_t to) {
    const double *power = heat->segment->power;
    double peak = fmax(power[from], power[to]);
    for (uint32_t middle = (from + to) / 2; middle <= (from + to + 1) / 2; middle++) {
        if (!is_hot(heat, middle)) continue;
        peak = fmax(peak, power[middle]);
        if (!show_triplet(site, heat->segment, from, to, peak)) return false;
    }
    return true;
}

// Pairs hot point `first` with those from `last` on. A burst makes thousands of hot points in a row, so
// cold ones are found by counting: a stretch has one if it holds fewer hot points than places.
static bool try_pairs(const Site *site, const Heat *heat, uint32_t first, uint32_t last) {
    const uint32_t *hot = heat->points, from = hot[first];
    for (uint32_t past_middle = first; last < heat->count; last++) {
        uint32_t to = hot[last], middle = (from + to) / 2;
        while (hot[past_middle] <= middle) past_middle++;
        bool cools_before = past_middle - is_hot(heat, middle) - first < middle - from;
        bool cools_after = last - past_middle < to - middle - 1;
        if (cools_before && cools_after && !try_middles(site, heat, from, to)) return false;
    }
    return true;
}

double find_triplets(const Site *site, const Segment *segment, uint32_t *scratch) {
    double threshold = site->settings->triplet_thresh * segment->mean, highest = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < segment->length; i++) {
        if (segment->power[i] >= threshold) scratch[count++] = i;
        if (segment->power[i] > highest) highest = segment->power[i];
    }
    const Heat heat = {segment, threshold, scratch, count};
    for (uint32_t first = 0, past_row = 0; first < count; first++) {
        while (past_row < count && scratch[past_row] - scratch[first] == past_row - first) past_row++;
        if (!try_pairs(site, &heat, first, past_row)) break;
    }
    return highest / segment->mean;
}
