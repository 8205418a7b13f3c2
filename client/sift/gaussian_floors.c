#include "client/sift/gaussian_floors.h"

#include <stdlib.h>

#include "base/memory.h"

// Heights of peak over base are cut into intervals: from 0, then geometric, then to infinity.
enum { HEIGHTS = 256 };
static const double FIRST_HEIGHT = 0.1, HEIGHT_RATIO = 1.03, ROUNDING = 1e-4;

// The terms of the bound, at their most generous over one interval of heights.
typedef struct {
    float near;          // sum of (2e + e^2) / v within the window
    float far, far_root; // sum of e^2 / v outside it
} Terms;

typedef struct {
    Terms terms[HEIGHTS];
    float outside_count, peak_weights;
} Centre;

struct GaussianFloors {
    const GaussianSift *sift;
    float height[HEIGHTS + 1];   // where each interval begins
    float inverse_gain[HEIGHTS]; // v / 2e at the centre
    Centre centres[];
};

static double variance(double rise) {
    return 1 + 2 * sqrt(rise);
}

static void fill_interval(GaussianFloors *floors, int interval) {
    const GaussianSift *sift = floors->sift;
    double low = floors->height[interval], high = floors->height[interval + 1];
    floors->inverse_gain[interval] = (float)(variance(high) / (2 * high));
    // Sums over one side of the centre, out to each distance.
    double near[MAX_PROFILE_LENGTH] = {0}, far[MAX_PROFILE_LENGTH] = {0};
    for (int d = 1; d < sift->points; d++) {
        bool inside = d <= 2 * sift->half_width;
        double rise = (inside ? low : high) * sift->weight[d];
        near[d] = near[d - 1] + (inside ? (2 + rise) * rise / variance(rise) : 0);
        far[d] = far[d - 1] + (inside ? 0 : rise * rise / variance(rise));
    }
    for (int before = 0, after = sift->points - 1; after >= 0; before++, after--) {
        double near_sum = near[before] + (2 + low) * low / variance(low) + near[after],
               far_sum = far[before] + far[after];
        floors->centres[before].terms[interval] =
            (Terms){(float)near_sum, (float)far_sum, (float)sqrt(far_sum)};
    }
}

GaussianFloors *gaussian_floors_create(const GaussianSift *sift, Error *error) {
    GaussianFloors *floors = allocate(1, sizeof *floors + (size_t)sift->points * sizeof(Centre), error);
    if (!floors) return NULL;
    floors->sift = sift;
    for (int i = 0; i < HEIGHTS; i++) floors->height[i + 1] = (float)(FIRST_HEIGHT * pow(HEIGHT_RATIO, i));
    for (int i = 0; i < HEIGHTS; i++) fill_interval(floors, i);
    for (int centre = 0; centre < sift->points; centre++)
        for (int i = 0; i < sift->points; i++) {
            int distance = distance_between(i, centre);
            if (distance > 2 * sift->half_width) floors->centres[centre].outside_count++;
            if (distance <= sift->half_width) floors->centres[centre].peak_weights += sift->weight[distance];
        }
    return floors;
}

void gaussian_floors_destroy(GaussianFloors *floors) {
    free(floors);
}

// The least null_chisqr - chisqr of any fit that scores above the bar.
static float difference_to_beat(const GaussianSift *sift, float bar) {
    float least = INFINITY;
    for (int fit = 0, null = 0; fit < SCORE_STEPS; fit++) {
        while (null < SCORE_STEPS && sift->fit_score[fit] + sift->null_score[null] <= bar) null++;
        if (null == 0) return -INFINITY;
        float worst_fit = fminf(1 + (float)(fit + 1) * sift->fit_step, sift->chi_square_thresh);
        least = fminf(least, 1 + (float)(null - 1) * sift->null_step - worst_fit);
    }
    return least;
}

// The least window sum of g / base for a fit with that difference and a peak at least that high.
static float least_window(const GaussianFloors *floors, const Centre *centre, uint32_t run, float difference,
                          float least_height) {
    float per_run = (float)floors->sift->points / (float)run,
          reach = 2 * sqrtf(floors->sift->chi_square_thresh * per_run);
    float least = (1 + floors->height[HEIGHTS]) * centre->peak_weights;
    for (int i = HEIGHTS - 1; i >= 0 && floors->height[i + 1] >= least_height; i--) {
        Terms terms = centre->terms[i];
        float for_difference = (difference * per_run + terms.near - terms.far - reach * terms.far_root) *
                               floors->inverse_gain[i];
        float for_height = (1 + floors->height[i]) * centre->peak_weights;
        float needed = for_difference > for_height ? for_difference : for_height;
        if (needed < least) least = needed;
    }
    return least;
}

void gaussian_floors_at(const GaussianFloors *floors, uint32_t run, Bars bars, float *shares) {
    const GaussianSift *sift = floors->sift;
    float to_beat =
        isinf(bars.gaussian) && bars.gaussian > 0 ? INFINITY : difference_to_beat(sift, bars.gaussian);
    for (int c = 0; c < sift->points; c++) {
        const Centre *centre = &floors->centres[c];
        shares[c] = INFINITY;
        if (c < sift->edge || c >= sift->points - sift->edge || centre->outside_count == 0) continue;
        float window =
            least_window(floors, centre, run, sift->null_thresh - sift->chi_square_thresh, sift->peak_thresh);
        if (to_beat < INFINITY)
            window = fminf(window, least_window(floors, centre, run, to_beat, sift->peak_thresh / 3));
        shares[c] = bars.gate_open ? 0 : window / (window + centre->outside_count) * (float)(1 - ROUNDING);
    }
}
