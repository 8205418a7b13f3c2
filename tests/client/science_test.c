// The five searches, on arrays small enough to work out on paper.
#include "base/memory.h"
#include "client/science/folded.h"
#include "dsp/gamma.h"
#include "tests/client/desk.h"
#include "tests/numbers.h"

static double seconds_of(const Sighting *sighting) {
    return sighting->signal.time * 86400;
}

static void test_spikes_skip_bin_0_and_take_the_lower_of_equals(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, SPIKE);
    desk->header.settings = (Settings){.spike_thresh = 1, .spikes_per_spectrum = 5};
    const double spectrum[] = {12, 0, 0, 8, 0, 4, 8, 0}; // the mean is 4
    assert_near(find_spikes(&desk->site, spectrum), 2, 0);
    assert_int_equal(desk->count, 3);
    assert_near(desk->seen[0].signal.freq, DESK_BASE_HZ + 3, 0);
    assert_near(desk->seen[1].signal.freq, DESK_BASE_HZ - 2, 0);
    assert_near(desk->seen[1].signal.peak_power, 2, 0);
    assert_near(seconds_of(&desk->seen[0]), 2.5, 1e-12);
    assert_true(desk->seen[1].reportable && !desk->seen[2].reportable); // it only equals the threshold

    desk->count = 0;
    desk->header.settings.spikes_per_spectrum = 1;
    find_spikes(&desk->site, spectrum);
    assert_int_equal(desk->count, 1);
}

static void test_silence_yields_nothing(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, SPIKE);
    const double faint[DESK_LENGTH] = {[3] = 7.9 * SILENCE}, audible[DESK_LENGTH] = {[3] = 8.1 * SILENCE};
    assert_true(isnan(find_spikes(&desk->site, faint)));
    assert_true(isnan(find_autocorrelations(&desk->site, faint, audible)));
    assert_int_equal(desk->count, 0);
    assert_near(find_spikes(&desk->site, audible), 8, 1e-12);
}

static void test_autocorrelations_divide_by_the_whole_length(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, AUTOCORR);
    desk->header.settings = (Settings){.autocorr_thresh = 1.9, .autocorr_per_spectrum = 1};
    const double spectrum[DESK_LENGTH] = {8}, autocorrelation[] = {10, 1, 1, 4};
    assert_near(find_autocorrelations(&desk->site, spectrum, autocorrelation), 2, 0);
    assert_true(desk->count == 1 && desk->seen[0].reportable);
    assert_near(desk->seen[0].signal.delay, 3.0 / 8, 0);
    assert_near(desk->seen[0].signal.freq, desk->header.center_hz, 0);
}

static void test_signals_wrap_in_frequency_and_right_ascension(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, SPIKE);
    Pointing pointings[] = {{0, 23, 10}, {1, 23.5, 11}, {2, 0.5, 13}};
    desk->header.pointings = pointings, desk->header.pointing_count = COUNT_OF(pointings);
    desk->site.drift_rate = 1;
    assert_near(site_signal(&desk->site, 3, 2).detection_freq, DESK_BASE_HZ - 3, 0);
    assert_near(site_signal(&desk->site, 3, 0.5 * 86400).ra, 23.25, 1e-12);
    assert_near(site_signal(&desk->site, 3, 1.75 * 86400).ra, 0.25, 1e-12);
    assert_near(site_signal(&desk->site, 3, 3 * 86400).decl, 15, 1e-12);
    desk->header.pointings = NULL;
}

static void set_up_gaussians(Desk *desk) {
    desk_set_up(desk, GAUSSIAN);
    desk->header.settings =
        (Settings){.gauss_power_thresh = 2, .gauss_peak_power_thresh = 3, .gauss_chi_sq_thresh = 1.4};
    desk->prepared.plan.duration = desk->at.spectra = 16;
    // This sigma makes the weights 1, 1/2, 1/16, 1/512, ...
    desk->prepared.plan.gaussian = (GaussianShape){16, sqrt(0.693 / M_LN2), 1, 1, 2.2};
}

// The mean is 2, so g is 0.5 outside and 2.5, 4.5, 2.5 within: base 0.5, peak (1 + 4 + 1) / 2.
static void test_a_gaussian_is_fitted_at_its_centre(void **state) {
    Desk *desk = *state;
    set_up_gaussians(desk);
    const double power[] = {1, 1, 1, 1, 1, 1, 5, 9, 5, 1, 1, 1, 1, 1, 1, 1};
    bool gate_closed = true;
    desk->header.settings.gauss_chi_sq_thresh = 0.1;
    desk->prepared.plan.gaussian.null_chi_sq_thresh = 1;
    assert_near(find_gaussians(&desk->site, power, &gate_closed), 4.5, 1e-12);
    assert_true(desk->count == 1 && desk->seen[0].reportable);
    const Signal *signal = &desk->seen[0].signal;
    assert_near(signal->mean_power, 0.5, 0);
    assert_near(signal->peak_power, 3, 1e-6);
    assert_near(seconds_of(&desk->seen[0]), 7.5, 1e-12);
    assert_true(signal->pot_length == 16 && signal->pot[0] == 28 && signal->pot[6] == 142 &&
                signal->pot[7] == 255);

    // The model rises by 6, 3, 6/16 and 6/512, where the points rise by 8, 4, 0 and 0.
    double v0 = 1 + 2 * sqrt(6), v1 = 1 + 2 * sqrt(3), v2 = 1 + 2 * sqrt(0.375);
    double chi_square = (4 / v0 + 2 / v1 + 2 * 0.375 * 0.375 / v2) / 16, null = (64 / v0 + 32 / v1) / 16;
    assert_near(signal->chisqr, chi_square, 2e-5);
    assert_near(signal->null_chisqr, null, 1e-6);
    assert_near(desk->seen[0].rank,
                log_gamma_tail(7, 8) - log_gamma_tail(7.5, null * 8) + log_gamma_tail(7.5, 8) -
                    log_gamma_tail(7, 0.8),
                1e-9);
}

// No centre of this bin reaches the gate's peak / base of 1.
static void test_an_open_gate_lets_one_weak_centre_through(void **state) {
    Desk *desk = *state;
    set_up_gaussians(desk);
    const double power[] = {1, 1, 2.5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    bool gate_closed = false;
    desk->header.settings.gauss_power_thresh = 2.3;
    find_gaussians(&desk->site, power, &gate_closed);
    assert_true(!gate_closed && desk->count == 0);
    desk->header.settings.gauss_power_thresh = 2.2;
    for (int again = 0; again < 2; again++) {
        find_gaussians(&desk->site, power, &gate_closed);
        assert_true(gate_closed && desk->count == 1 && !desk->seen[0].reportable);
    }
    assert_near(seconds_of(&desk->seen[0]), 1.5, 1e-12);
}

// The hump at 4 passes the gate, but the brightest stretch is the lone point at 12, which is short of half.
static void test_a_closed_gate_looks_first_at_the_brightest_stretch(void **state) {
    Desk *desk = *state;
    set_up_gaussians(desk);
    desk->header.settings.gauss_peak_power_thresh = 6;
    desk->header.settings.gauss_chi_sq_thresh = 100;
    double power[] = {1, 1, 1, 5, 5, 5, 1, 1, 1, 1, 1, 0, 4.9, 0, 1, 1};
    bool gate_closed = true;
    find_gaussians(&desk->site, power, &gate_closed);
    assert_true(desk->count > 0);
    desk->count = 0;
    power[12] = 5.1;
    find_gaussians(&desk->site, power, &gate_closed);
    assert_int_equal(desk->count, 0);
}

static void test_an_odd_triplet_is_reported_for_each_hot_middle(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, TRIPLET);
    desk->header.settings.triplet_thresh = 2;
    const double power[] = {0, 4, 0, 0, 5, 9, 0, 0, 6, 0, 0, 0}; // the mean is 2, so 4 is just hot
    assert_near(desk_find_triplets(desk, power, COUNT_OF(power)), 4.5, 0);
    assert_int_equal(desk->count, 2);
    assert_near(desk->seen[0].signal.peak_power, 3, 0);
    assert_near(desk->seen[1].signal.peak_power, 4.5, 0);
    assert_near(desk->seen[1].signal.mean_power, 2, 0);
    assert_near(desk->seen[1].signal.period, 3.5, 0);
    assert_near(seconds_of(&desk->seen[1]), 105, 1e-12);
}

static void test_reported_powers_are_rounded_to_single_precision(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, TRIPLET);
    desk->header.settings.triplet_thresh = 1;
    desk_find_triplets(desk, (const double[]){1, 0, 1, 0, 1, 0, 0}, 7);
    assert_near(desk->seen[0].signal.peak_power, 7.0f / 3, 0);
    assert_near(desk->seen[0].signal.mean_power, 3.0f / 7, 0);
}

static bool any_cold(uint32_t hot, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        if (!(hot >> i & 1)) return true;
    return false;
}

static void check_triplets_by_definition(const Desk *desk, uint32_t hot, uint32_t length) {
    size_t count = 0;
    for (uint32_t i = 0; i < length; i++)
        for (uint32_t j = i + 1; j < length; j++) {
            uint32_t m = (i + j) / 2;
            if (!(hot >> i & hot >> j & 1) || !any_cold(hot, i, m) || !any_cold(hot, m + 1, j)) continue;
            for (uint32_t middle = m; middle <= (i + j + 1) / 2; middle++) {
                if (!(hot >> middle & 1)) continue;
                assert_near(desk->seen[count].signal.period, (j - i) / 2.0, 0);
                assert_near(seconds_of(&desk->seen[count++]), 100.5 + (i + j) / 2.0, 1e-9);
            }
        }
    assert_int_equal(desk->count, count);
}

static void test_every_pattern_of_14_points_gives_the_defined_triplets(void **state) {
    enum { LENGTH = 14 };
    Desk *desk = *state;
    desk_set_up(desk, TRIPLET);
    desk->header.settings.triplet_thresh = 1;
    for (uint32_t hot = 1; hot < 1 << LENGTH; hot++) {
        double power[LENGTH];
        for (uint32_t i = 0; i < LENGTH; i++) power[i] = hot >> i & 1;
        desk_find_triplets(desk, power, LENGTH);
        check_triplets_by_definition(desk, hot, LENGTH);
    }
}

static void test_folds_round_their_offsets_and_drop_an_odd_middle(void **state) {
    (void)state;
    double power[17], sums[5];
    for (size_t i = 0; i < COUNT_OF(power); i++) power[i] = 1 << i;
    Folded folded = fold_first_level(power, (Fold){3, 11}, sums); // offsets 0, 6 and 11
    assert_true(folded.width == 5 && folded.adds == 3 && folded.period == 5.5);
    assert_true(sums[0] == 1 + 64 + 2048 && sums[4] == 16 * 2113);
    folded = fold_next_level(folded);
    assert_true(folded.width == 2 && folded.adds == 6 && folded.period == 2.75);
    assert_true(sums[0] == 9 * 2113 && sums[1] == 18 * 2113);
}

// The mean is 2 and the fold is 3, 15, 4, 2.
static void test_a_pulse_is_scored_against_its_threshold(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, PULSE);
    Settings *settings = &desk->header.settings;
    const double power[] = {1, 5, 1, 1, 1, 5, 2, 0, 1, 5, 1, 1};
    // Three noise powers pass 6 with a chance of (1 + 6 + 18) / e^6, in each of 4 places.
    *settings = (Settings){.pulse_thresh = 6 - log(100), .pulse_display_thresh = 0.5, .pulse_pot_length = 5};
    assert_close(desk_find_pulses(desk, power, COUNT_OF(power), (FoldGroup){3, 4}), 1.5, 3e-4);
    assert_true(desk->count == 1 && desk->seen[0].reportable);
    const Signal *signal = &desk->seen[0].signal;
    assert_true(signal->peak_power == 1.5 && signal->mean_power == 2 && signal->period == 4);
    assert_close(signal->snr, 1.5 * sqrt(3), 1e-7);
    assert_close(signal->thresh, sqrt(3), 3e-4);
    assert_close(desk->seen[0].excess, 1, 1e-3);
    assert_near(seconds_of(&desk->seen[0]), 106.5, 1e-12);
    assert_true(signal->len_prof == 4 && signal->pot_length == 4);
    assert_memory_equal(signal->pot, ((uint8_t[]){19, 255, 39, 0}), 4);

    // They pass 9 with a chance of 50.5 / e^9.
    settings->pulse_thresh = 9 - log(202), settings->pulse_pot_length = 4;
    assert_close(desk_find_pulses(desk, power, COUNT_OF(power), (FoldGroup){3, 4}), 0.75, 3e-4);
    assert_true(desk->count == 1 && !desk->seen[0].reportable && signal->pot_length == 0);
    settings->pulse_display_thresh = 0.8;
    desk_find_pulses(desk, power, COUNT_OF(power), (FoldGroup){3, 4});
    assert_int_equal(desk->count, 0);
}

static void test_a_group_has_the_planned_periods_of_its_width_and_no_others(void **state) {
    Desk *desk = *state;
    desk_set_up(desk, PULSE);
    desk->header.settings.pulse_thresh = 5;
    double power[100];
    for (size_t i = 0; i < COUNT_OF(power); i++) power[i] = i == 3 ? 50 : 1;
    // With five terms the spans run from 80 down to 67.
    const struct { uint32_t width, longest, count; } groups[] = {{20, 80, 1}, {19, 79, 4}, {16, 67, 1}};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        desk_find_pulses(desk, power, COUNT_OF(power), (FoldGroup){5, groups[i].width});
        assert_int_equal(desk->count, groups[i].count);
        for (uint32_t k = 0; k < desk->count; k++)
            assert_near(desk->seen[k].signal.period, (groups[i].longest - k) / 4.0, 0);
    }
}

static int provide_desk(void **state) {
    static Desk desk;
    *state = &desk;
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spikes_skip_bin_0_and_take_the_lower_of_equals),
        cmocka_unit_test(test_silence_yields_nothing),
        cmocka_unit_test(test_autocorrelations_divide_by_the_whole_length),
        cmocka_unit_test(test_signals_wrap_in_frequency_and_right_ascension),
        cmocka_unit_test(test_a_gaussian_is_fitted_at_its_centre),
        cmocka_unit_test(test_an_open_gate_lets_one_weak_centre_through),
        cmocka_unit_test(test_a_closed_gate_looks_first_at_the_brightest_stretch),
        cmocka_unit_test(test_an_odd_triplet_is_reported_for_each_hot_middle),
        cmocka_unit_test(test_reported_powers_are_rounded_to_single_precision),
        cmocka_unit_test(test_every_pattern_of_14_points_gives_the_defined_triplets),
        cmocka_unit_test(test_folds_round_their_offsets_and_drop_an_odd_middle),
        cmocka_unit_test(test_a_pulse_is_scored_against_its_threshold),
        cmocka_unit_test(test_a_group_has_the_planned_periods_of_its_width_and_no_others),
    };
    return cmocka_run_group_tests(tests, provide_desk, NULL);
}
