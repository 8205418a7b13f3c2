// Every screen's sums of a pass, against a walk along every track.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tests/numbers.h"
#include "tests/screens/subjects.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

typedef struct {
    const char *name;
    uint32_t samples, spectra, shears, pass;
    uint32_t cells; // 0 for the whole circle
    bool at_limits; // cells so bright that the arithmetic wraps round
} Case;

static const Case CASES[] = {
    {"one level", 1 << 15, 4, 50, 0, 160, false},
    {"an odd level, in tiles", 1 << 15, 8, 3, 0, 2080, false},
    {"an outer pass", 1 << 15, 16, 57, 1, 96, false},
    {"three spans, round the circle", 1 << 15, 64, 1, 0, 0, false},
    {"the brightest cells", 1 << 15, 4, 50, 0, 160, true},
    {"four levels", 1 << 15, 128, 3, 0, 32, false},
};

static TrackPlan plan_for(uint32_t samples, uint32_t spectra, uint32_t shears) {
    Error error;
    Workunit workunit;
    assert_true(synth_begin(&workunit, samples, 0, 1, &error));
    double seconds = header_duration(&workunit.header) / spectra;
    settings_add_tracks(&workunit.header.settings, (shears - 0.5) / (2 * seconds * seconds), seconds, true);
    TrackPlan plan;
    assert_true(track_plan_create(&workunit.header, &plan, &error));
    assert_true(plan.spectra == spectra && plan.shears == (int32_t)shears);
    workunit_free(&workunit);
    return plan;
}

static int8_t noise_part(Dice *dice, bool at_limits) {
    if (at_limits) return roll(dice) < 0.5 ? CELL_LIMIT : -CELL_LIMIT;
    return (int8_t)lround(sqrt(-CELL_POWER * log(roll(dice))) * cos(2 * M_PI * roll(dice)));
}

static Cell *noise_cells(const TrackPlan *plan, bool at_limits) {
    size_t count = (size_t)2 * plan->spectra * plan->length;
    Cell *cells = allocate(count, sizeof *cells, &(Error){0});
    Dice dice = {.seed = plan->spectra};
    for (size_t i = 0; i < count; i++) {
        cells[i].re = noise_part(&dice, at_limits);
        cells[i].im = noise_part(&dice, at_limits);
    }
    return cells;
}

// The powers that a shear's tracks from the box can cross, by spectrum and by cell past the box's first.
static uint32_t *powers_near(const TrackPass *pass, TreeTrack box) {
    size_t width = TRACK_BOX + box.spectra;
    uint32_t *powers = allocate(box.spectra * width, sizeof *powers, &(Error){0});
    for (size_t i = 0; i < box.spectra * width; i++) {
        TreeTrack level = box;
        level.cell += (int32_t)(i % width);
        powers[i] = tree_track_power(pass, &level, box.first + (uint32_t)(i / width));
    }
    return powers;
}

static TreeTrack best_of_box(const TrackPass *pass, TreeTrack box) {
    uint32_t *powers = powers_near(pass, box);
    TreeTrack best = box, track = box;
    for (track.slope = 0; track.slope < box.spectra; track.slope++) {
        uint32_t sums[TRACK_BOX] = {0};
        for (uint32_t t = 0; t < box.spectra; t++) {
            int64_t moved = tree_track_cell(pass->plan, &track, box.first + t) -
                            tree_track_cell(pass->plan, &box, box.first + t);
            for (int i = 0; i < TRACK_BOX; i++) sums[i] += powers[t * (TRACK_BOX + box.spectra) + moved + i];
        }
        for (int i = 0; i < TRACK_BOX; i++)
            if (sums[i] > best.sum)
                best = (TreeTrack){box.shear, box.cell + i, box.spectra, box.first, track.slope, sums[i]};
    }
    free(powers);
    return best;
}

static TreeTracks walk_every_track(const TrackPass *pass, size_t *boxes) {
    TreeTracks found = {0};
    for (const TrackSpan *span = pass->plan->spans; span < pass->plan->spans + pass->plan->span_count; span++)
        for (uint32_t first = 0; first < pass->plan->spectra; first += span->spectra)
            for (int32_t shear = pass->first_shear; shear < pass->end_shear; shear++)
                for (uint32_t cell = 0; cell < pass->cell_count; cell += TRACK_BOX, ++*boxes) {
                    TreeTrack best = best_of_box(pass, (TreeTrack){shear, pass->first_cell + (int32_t)cell,
                                                                   span->spectra, first, 0, 0});
                    if (best.sum >= span->threshold)
                        assert_true(tree_tracks_append(&found, &best, 1, &(Error){0}));
                }
    return found;
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(TreeTrack));
}

static void check_case(const Subjects *subjects, const Case *the) {
    TrackPlan plan = plan_for(the->samples, the->spectra, the->shears);
    if (the->cells) plan.first_cell = -70, plan.cell_count = the->cells;
    for (TrackSpan *span = plan.spans; span < plan.spans + plan.span_count; span++) // so that some boxes pass
        span->threshold =
            (uint32_t)(plan.unit * (the->at_limits ? 60 : span->spectra + 3.3 * sqrt(span->spectra)));
    TrackPass pass;
    track_pass_init(&pass, &plan, the->pass);
    Cell *cells = noise_cells(&plan, the->at_limits);
    pass.cells = cells;
    size_t boxes = 0;
    TreeTracks expected = walk_every_track(&pass, &boxes);
    assert_true(expected.count > boxes / 20 && (the->at_limits || expected.count < boxes));
    if (expected.items) qsort(expected.items, expected.count, sizeof(TreeTrack), by_bytes);
    for (const Subject *subject = subjects->items; subject < subjects->items + subjects->count; subject++) {
        TreeTracks sent = {0};
        Error error;
        if (!subject->screen->sum_tracks(subject->screen, &pass, (StopToken){0}, &sent, &error))
            fail_msg("%s, %s: %s", subject->name, the->name, error.message);
        if (sent.count) qsort(sent.items, sent.count, sizeof(TreeTrack), by_bytes);
        if (sent.count != expected.count ||
            (sent.count && memcmp(sent.items, expected.items, sent.count * sizeof(TreeTrack)) != 0))
            fail_msg("%s, %s: its %zu tracks are not the %zu expected", subject->name, the->name, sent.count,
                     expected.count);
        free(sent.items);
    }
    free(expected.items);
    free(cells);
}

static void every_screen_sends_the_best_of_each_box(void **state) {
    for (size_t i = 0; i < COUNT_OF(CASES); i++) check_case(*state, &CASES[i]);
}

static void a_trees_track_stays_near_its_line(void **state) {
    (void)state;
    TrackPlan plan = plan_for(1 << 15, 128, 3);
    for (TreeTrack track = {-3, 10, 128, 0, 0, 0}; track.slope < 128; track.slope++)
        for (uint32_t t = 0; t < 128; t++)
            assert_near((double)tree_track_cell(&plan, &track, t),
                        10 - 3 * (t - 64.0) + track.slope * t / 127.0, 7.0 / 6);
}

static void passes_cover_every_shear_once(void **state) {
    (void)state;
    static const uint32_t limits[] = {1, 49, 50, 51, 150, 151, 400};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        TrackPlan plan = plan_for(1 << 15, 4, limits[i]);
        int covered[800] = {0};
        for (uint32_t index = 0; index < plan.pass_count; index++) {
            TrackPass pass;
            track_pass_init(&pass, &plan, index);
            assert_true(pass.first_shear < pass.end_shear &&
                        (pass.base_shear == 0) == (index + 1 == plan.pass_count));
            for (int32_t shear = pass.first_shear; shear < pass.end_shear; shear++)
                covered[shear + plan.shears]++;
        }
        for (uint32_t shear = 0; shear < 2 * limits[i]; shear++) assert_int_equal(covered[shear], 1);
    }
}

// The odds of long tracks hang on this: 0.1% is a factor of 1.3 at 2048 spectra.
static void filters_keep_the_power_of_noise(void **state) {
    (void)state;
    TrackPlan plan = plan_for(1 << 15, 4, 50);
    TrackPass pass;
    track_pass_init(&pass, &plan, 0);
    for (const ChirpFilter *filter = pass.filters; filter < pass.filters + PASS_RATES; filter++) {
        int gain = 0;
        for (uint32_t m = 0; m < filter->count; m++)
            gain += (m ? 2 : 1) *
                    (filter->taps[m].re * filter->taps[m].re + filter->taps[m].im * filter->taps[m].im);
        assert_close(gain, 1 << 2 * TAP_SHIFT, 3e-4);
    }
}

static int open_subjects(void **state) {
    static Subjects subjects;
    *state = &subjects;
    return subjects_open(&subjects) ? 0 : -1;
}

static int close_subjects(void **state) {
    subjects_close(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_screen_sends_the_best_of_each_box),
        cmocka_unit_test(a_trees_track_stays_near_its_line),
        cmocka_unit_test(passes_cover_every_shear_once),
        cmocka_unit_test(filters_keep_the_power_of_noise),
        cmocka_unit_test(test_a_gpu_takes_part),
    };
    return cmocka_run_group_tests(tests, open_subjects, close_subjects);
}
