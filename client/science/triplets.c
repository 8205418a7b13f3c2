// Triplets: three hot points, evenly spaced, with cold ones between.
#include <math.h>

#include "client/science/searches.h"

typedef struct {
    const Segment *segment;
    double threshold;
} Heat;

static bool is_hot(Heat heat, uint32_t i) {
    return heat.segment->power[i] >= heat.threshold;
}

static bool any_cold(Heat heat, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        if (!is_hot(heat, i)) return true;
    return false;
}

static bool show_triplet(const Site *site, const Segment *segment, uint32_t first, uint32_t last,
                         double peak) {
    double seconds = site_seconds(site, segment->start + (first + last) / 2.0 + 0.5);
    Sighting sighting = {
        .signal = site_signal(site, site->place.row, seconds),
        .reportable = true,
        .rank = peak / segment->mean,
    };
    sighting.signal.peak_power = (float)sighting.rank;
    sighting.signal.mean_power = (float)segment->mean;
    sighting.signal.period = (float)site_seconds(site, (last - first) / 2.0);
    return site_show(site, &sighting);
}

// An odd distance has two middles, and the pair is reported for each that is hot.
static bool try_middles(const Site *site, Heat heat, uint32_t first, uint32_t last) {
    const double *power = heat.segment->power;
    uint32_t lower = (first + last) / 2, upper = (first + last + 1) / 2;
    if (!is_hot(heat, lower) && !is_hot(heat, upper)) return true;
    if (!any_cold(heat, first, lower) || !any_cold(heat, lower + 1, last)) return true;
    double peak = fmax(power[first], power[last]);
    for (uint32_t middle = lower; middle <= upper; middle++) {
        if (!is_hot(heat, middle)) continue;
        peak = fmax(peak, power[middle]);
        if (!show_triplet(site, heat.segment, first, last, peak)) return false;
    }
    return true;
}

double find_triplets(const Site *site, const Segment *segment, uint32_t *scratch) {
    Heat heat = {segment, site->settings->triplet_thresh * segment->mean};
    uint32_t *hot = scratch, hot_count = 0;
    double highest = 0;
    for (uint32_t i = 0; i < segment->length; i++) {
        if (is_hot(heat, i)) hot[hot_count++] = i;
        if (segment->power[i] > highest) highest = segment->power[i];
    }
    bool go_on = true;
    for (uint32_t first = 0; go_on && first < hot_count; first++)
        for (uint32_t last = first + 1; go_on && last < hot_count; last++)
            go_on = try_middles(site, heat, hot[first], hot[last]);
    return highest / segment->mean;
}
