// The shortcuts that screens share must never drop what the judge would take.
#include <stdlib.h>

#include "base/memory.h"
#include "client/science/gaussian_model.h"
#include "client/sift/fold_scales.h"
#include "client/sift/gaussian_floors.h"
#include "client/sift/triplet_sift.h"
#include "dsp/gamma.h"
#include "tests/client/desk.h"
#include "tests/numbers.h"

enum { MOST_POINTS = 128, LONGEST_RUN = 64, PROFILES = 60 };

static const Precision PRECISIONS[] = {{SINGLE_PRECISION_RELATIVE, SINGLE_PRECISION_LEAKAGE}, {5e-3f, 1e-3f}};

typedef struct {
    Desk desk;
    Dice dice;
    GaussianSift sift;
    GaussianFloors *floors;
    uint32_t run;
    double power[MOST_POINTS * LONGEST_RUN];
    float sums[MOST_POINTS];
    Precision precision;
    size_t reportable, ranked;
} Trial;

// Noise under a hump that is about as wide as the beam. The screen's sums err by up to half their slack.
static SiftedBin draw_bin(Trial *t, double height, double roughness) {
    const GaussianShape *shape = &t->desk.prepared.plan.gaussian;
    double centre = roll(&t->dice) * shape->points, width = shape->sigma * (0.7 + roll(&t->dice));
    SiftedBin bin = {.sums = t->sums, .stride = 1, .run = t->run};
    for (uint32_t i = 0; i < shape->points; i++) {
        double product = 1, rise = height * exp(-0.693 * pow((i - centre) / width, 2));
        for (uint32_t k = 0; k < t->run; k++) product *= roll(&t->dice);
        double level =
            fmax(1 + rise + roughness * (-log(product) / t->run - 1) * sqrt(1 + 2 * sqrt(rise)), 0);
        for (uint32_t k = 0; k < t->run; k++) t->power[i * t->run + k] = level;
        t->sums[i] = (float)(level * t->run * (1 + t->precision.relative * (roll(&t->dice) - 0.5)));
        bin.total += t->sums[i];
    }
    bin.mean_power = bin.total / (float)(shape->points * t->run);
    return bin;
}

static bool is_sent(const Trial *t, SiftedBin bin, Bars bars, Proposal *proposal) {
    float floors[MOST_POINTS];
    gaussian_floors_at(t->floors, t->run, bars, floors);
    return sift_gaussian(&t->sift, floors, bars, t->precision, bin, proposal);
}

// The hardest bar for a bin is the one just below its own score.
static void check_bin(Trial *t, SiftedBin bin) {
    bool gate_closed = true, reportable = false;
    t->desk.count = 0;
    double value = find_gaussians(&t->desk.site, t->power, &gate_closed), rank = -INFINITY;
    for (size_t i = 0; i < t->desk.count; i++) {
        rank = fmax(rank, t->desk.seen[i].rank);
        reportable |= t->desk.seen[i].reportable;
    }
    Proposal proposal = {0};
    if (value > t->desk.header.settings.gauss_power_thresh) {
        assert_true(is_sent(t, bin, (Bars){.gaussian = INFINITY, .gate_open = true}, &proposal));
        assert_near(proposal.value, value, proposal.slack);
    }
    if (reportable)
        assert_true(is_sent(t, bin, (Bars){.gaussian = INFINITY}, &proposal) && proposal.may_report);
    t->reportable += reportable;
    if (rank <= LEAST_GAUSSIAN_SCORE) return;
    t->ranked++;
    const float bars[] = {nextafterf((float)rank, -INFINITY), (float)rank - 1, (float)LEAST_GAUSSIAN_SCORE};
    for (size_t i = 0; i < COUNT_OF(bars); i++) {
        if (bars[i] >= rank) continue;
        assert_true(is_sent(t, bin, (Bars){.gaussian = bars[i]}, &proposal));
        assert_true(proposal.ceiling >= rank && proposal.may_report >= reportable);
    }
}

typedef struct {
    double power, peak, chi_square, null_chi_square;
} Thresholds;

static const Thresholds THRESHOLDS[] = {
    {3, 3.2, 1.42, 2.25}, {1.2, 0.6, 1.2, 1.3}, {1.5, 1.5, 0.8, 0.9}, {1.5, 2, 1e5, 4}};

static void open_trial(Trial *t, uint32_t points, double sigma, uint32_t run, Thresholds thresholds) {
    Error error;
    uint32_t half_width = (uint32_t)floor(sigma + 0.5);
    desk_set_up(&t->desk, GAUSSIAN);
    t->desk.header.settings = (Settings){.gauss_power_thresh = thresholds.power,
                                         .gauss_peak_power_thresh = thresholds.peak,
                                         .gauss_chi_sq_thresh = thresholds.chi_square};
    t->desk.prepared.plan.gaussian =
        (GaussianShape){points, sigma, half_width, half_width, thresholds.null_chi_square};
    t->desk.at.spectra = points * run;
    t->run = run;
    gaussian_sift_init(&t->sift, &t->desk.prepared);
    t->floors = gaussian_floors_create(&t->sift, &error);
    assert_non_null(t->floors);
}

static void test_no_gaussian_that_matters_is_dropped(void **state) {
    Trial *t = *state;
    const struct {
        uint32_t points;
        double sigma;
    } shapes[] = {{64, 0.4}, {64, 1.2}, {64, 3.1}, {64, 6.4}, {64, 17}, {8, 1}, {MOST_POINTS, 5.5}};
    for (size_t i = 0; i < COUNT_OF(shapes) * COUNT_OF(THRESHOLDS); i++)
        for (uint32_t run = 1; run <= LONGEST_RUN; run *= 4) {
            size_t shape = i / COUNT_OF(THRESHOLDS);
            open_trial(t, shapes[shape].points, shapes[shape].sigma, run,
                       THRESHOLDS[i % COUNT_OF(THRESHOLDS)]);
            for (int profile = 0; profile < PROFILES; profile++) {
                t->precision = PRECISIONS[profile % 2];
                double height = 0.2 * pow(150, roll(&t->dice));
                check_bin(t, draw_bin(t, height, 0.2 + roll(&t->dice)));
            }
            gaussian_floors_destroy(t->floors);
        }
    assert_true(t->reportable > 1000 && t->ranked > t->reportable + 500);
}

static void test_the_floors_rule_out_nearly_all_noise(void **state) {
    Trial *t = *state;
    open_trial(t, 64, 3.1, 1, THRESHOLDS[0]);
    t->precision = PRECISIONS[0];
    float floors[MOST_POINTS];
    gaussian_floors_at(t->floors, t->run, (Bars){.gaussian = 0}, floors);
    int passed = 0;
    for (int i = 0; i < 1000; i++) {
        SiftedBin bin = draw_bin(t, 0, 1);
        bool passes = false;
        for (int centre = 0; centre < 64; centre++)
            passes |= window_sum(&t->sift, bin, centre) >= floors[centre] * bin.total;
        passed += passes;
    }
    gaussian_floors_destroy(t->floors);
    assert_in_range(passed, 0, 50);
}

// Each point is cold, doubtful or surely hot. With no doubtful one, the answer must be exact.
static void test_no_triplet_is_dropped(void **state) {
    Trial *t = *state;
    desk_set_up(&t->desk, TRIPLET);
    t->desk.header.settings.triplet_thresh = 1;
    size_t found = 0;
    for (int i = 0; i < 60000; i++) {
        uint32_t length = 5 + roll_below(&t->dice, 20), count = 0;
        double density = roll(&t->dice), doubt = i % 2 ? 0.3 : 0;
        HotPoint points[25];
        for (uint32_t at = 0; at < length; at++) {
            t->power[at] = roll(&t->dice) < density;
            bool doubtful = roll(&t->dice) < doubt;
            if (doubtful || t->power[at] > 0) points[count++] = hot_point(at, !doubtful);
        }
        desk_find_triplets(&t->desk, t->power, length);
        found += t->desk.count > 0;
        if (t->desk.count > 0 || doubt == 0)
            assert_int_equal(may_hold_triplet(points, count), t->desk.count > 0);
    }
    assert_in_range(found, 10000, 50000);
}

// Looking for a cold point between each two of these would take days.
static void test_a_long_burst_is_no_triplet(void **state) {
    enum { LENGTH = 1 << 21, START = 1000, BURST = LENGTH / 10 };
    static double power[LENGTH];
    static HotPoint points[BURST];
    Trial *t = *state;
    desk_set_up(&t->desk, TRIPLET);
    t->desk.header.settings.triplet_thresh = 9;
    for (uint32_t i = 0; i < BURST; i++) power[START + i] = 1, points[i] = hot_point(START + i, true);
    assert_true(desk_find_triplets(&t->desk, power, LENGTH) > 9);
    assert_int_equal(t->desk.count, 0);
    assert_false(may_hold_triplet(points, BURST));
}

static void check_scales(Dice *dice, const Settings *settings, uint32_t segment_length) {
    LengthPlan at = {.segment_length = segment_length, .fold_levels = 1};
    while (16U << at.fold_levels <= segment_length) at.fold_levels++;
    FoldScales scales;
    fold_scales_init(&scales, settings, &at);
    assert_true(scales.error < 0.1 / settings->pulse_thresh);
    for (int i = 0; i < 300; i++) {
        uint32_t terms = FEWEST_TERMS + i % 3, level = roll_below(dice, at.fold_levels);
        uint32_t shortest = shortest_span(terms, segment_length),
                 longest = longest_span(terms, segment_length);
        if (shortest > longest) continue;
        uint32_t width =
            fold_width((Fold){terms, shortest + roll_below(dice, longest - shortest + 1)}) >> level;
        double adds = terms << level,
               threshold = inverse_log_gamma_tail(adds, -settings->pulse_thresh - log(width));
        assert_near(fold_scale(&scales, terms, level, width) * (threshold - adds), 1, scales.error);
    }
}

static void test_fold_scales_keep_within_their_stated_error(void **state) {
    Trial *t = *state;
    const double thresholds[] = {1, 3, 8, 20, 60};
    for (size_t i = 0; i < COUNT_OF(thresholds); i++)
        for (uint32_t length = 3; length <= 1 << 21; length += length < 64 ? 1 + length / 8 : length)
            check_scales(&t->dice, &(Settings){.pulse_thresh = thresholds[i]}, length);
}

static int provide_trial(void **state) {
    static Trial trial = {.dice = {.seed = 7}};
    *state = &trial;
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_gaussian_that_matters_is_dropped),
        cmocka_unit_test(test_the_floors_rule_out_nearly_all_noise),
        cmocka_unit_test(test_no_triplet_is_dropped),
        cmocka_unit_test(test_a_long_burst_is_no_triplet),
        cmocka_unit_test(test_fold_scales_keep_within_their_stated_error),
    };
    return cmocka_run_group_tests(tests, provide_trial, NULL);
}
