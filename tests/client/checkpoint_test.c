#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "client/checkpoint.h"
#include "tests/unit.h"

#define PATH "checkpoint_test.saved"
#define FROZEN_PATH "checkpoint_test.frozen"

// A workunit in which no two fields are equal.
typedef struct {
    Workunit workunit;
    Plan plan;
    Pointing pointings[2];
    ChirpRange chirps[1];
    uint8_t payload[16];
} Example;

static void make_example(Example *example) {
    *example = (Example){.plan.pair_count = 1000,
                         .pointings = {{1, 2, 3}, {4, 5, 6}},
                         .chirps = {{7, 8}},
                         .payload = "sixteen samples"};
    // clang-format off
    Settings settings = {20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
                         40, 41, 42, 43, 44, 45, 46, 47, example->chirps, 1, 30, {.coherence = 0}};
    // clang-format on
    Header header = {.sample_count = 64,
                     .bits_per_sample = 2,
                     .ifft_len = 9,
                     .sample_rate = 10,
                     .center_hz = 11,
                     .base_hz = 12,
                     .start_julian_date = 13,
                     .angle_range = 14,
                     .beam_width = 15,
                     .receiver_mhz = 16,
                     .pointings = example->pointings,
                     .pointing_count = 2,
                     .settings = settings};
    example->workunit = (Workunit){header, example->payload};
}

static CheckpointKey key_of(const Example *example) {
    return checkpoint_key(&example->workunit, &example->plan, 0);
}

static CheckpointKey example_key(void) {
    Example example;
    make_example(&example);
    return key_of(&example);
}

static const Signal pulse = {.kind = PULSE,
                             .peak_power = 1.5,
                             .mean_power = 2.5,
                             .time = 3.5,
                             .ra = 4.5,
                             .decl = -5.5,
                             .freq = 6.5,
                             .detection_freq = 7.5,
                             .chirp_rate = -0.1,
                             .delay = 8.5,
                             .sigma = 9.5,
                             .chisqr = 10.5,
                             .null_chisqr = 11.5,
                             .max_power = 12.5,
                             .period = 13.5,
                             .snr = 14.5,
                             .thresh = 15.5,
                             .fft_len = 256,
                             .len_prof = 4,
                             .pot_length = 3,
                             .pot = {0, 255, 7}};
static const Signal spike = {.kind = SPIKE, .peak_power = 25.25, .fft_len = 131072};

static SearchState example_state(void) {
    SearchState state = {.next_pair = 400,
                         .progress = 0.375,
                         .gate_closed = true,
                         .best_rank[PULSE] = 1.125,
                         .result = {.best[PULSE] = pulse, .has_best[PULSE] = true}};
    Error error;
    assert_true(result_append(&state.result, &spike, &error) && result_append(&state.result, &pulse, &error));
    return state;
}

static Bytes read_file(const char *path) {
    Bytes bytes;
    Error error;
    assert_true(input_file_read(path, MAX_FILE_BYTES, &bytes, &error));
    return bytes;
}

static void write_file(const void *data, size_t size) {
    FILE *file = fopen(PATH, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    fclose(file);
}

static void expect_refusal(const char *path, CheckpointKey key, CheckpointStatus status, const char *cause) {
    SearchState state = {.next_pair = 1};
    Error error;
    assert_int_equal(checkpoint_load(path, key, &state, &error), status);
    assert_non_null(strstr(error.message, cause));
    assert_non_null(strstr(error.message, path));
    assert_true(state.next_pair == 0 && state.progress == 0 && !state.gate_closed);
    assert_true(state.result.count == 0 && !state.result.has_best[PULSE]);
}

static void save(SearchState state) {
    Error error;
    assert_true(checkpoint_save(PATH, example_key(), &state, &error));
    result_free(&state.result);
}

static void expect_frozen_bytes(void) {
    Bytes saved = read_file(PATH), frozen = read_file(FROZEN_PATH);
    assert_int_equal(saved.size, frozen.size);
    assert_memory_equal(saved.data, frozen.data, frozen.size);
    free(saved.data);
    free(frozen.data);
}

static void writes_version_1(void **unused) {
    (void)unused;
    save(example_state());
    expect_frozen_bytes();
}

static void reads_version_1(void **unused) {
    (void)unused;
    SearchState state;
    Error error;
    assert_int_equal(checkpoint_load(FROZEN_PATH, example_key(), &state, &error), CHECKPOINT_LOADED);
    assert_true(state.next_pair == 400 && state.progress == 0.375 && state.best_rank[PULSE] == 1.125);
    assert_int_equal(state.result.count, 2);
    assert_true(state.result.signals[1].chirp_rate == -0.1 && state.result.signals[1].pot[1] == 255);
    save(state);
    expect_frozen_bytes();
}

static void keeps_an_overflow_and_the_longest_profile(void **unused) {
    (void)unused;
    SearchState state = {.result.overflow = true, .gaussian_reported = true};
    Signal signal = {.kind = GAUSSIAN, .pot_length = MAX_PROFILE_LENGTH, .pot[MAX_PROFILE_LENGTH - 1] = 9};
    Error error;
    for (uint32_t i = 0; i < example_key().max_signals; i++)
        assert_true(result_append(&state.result, &signal, &error));
    save(state);
    assert_int_equal(checkpoint_load(PATH, example_key(), &state, &error), CHECKPOINT_LOADED);
    assert_true(state.result.overflow && state.gaussian_reported && !state.gate_closed);
    assert_int_equal(state.result.signals[state.result.count - 1].pot[MAX_PROFILE_LENGTH - 1], 9);
    result_free(&state.result);
}

static void notices_every_cut_and_every_changed_byte(void **unused) {
    (void)unused;
    Bytes good = read_file(FROZEN_PATH);
    size_t magic_bytes = strcspn(good.data, "\n") + 1;
    for (size_t at = 0; at < good.size; at++) {
        write_file(good.data, at);
        expect_refusal(PATH, example_key(), CHECKPOINT_UNUSABLE, "damaged");
        good.data[at] ^= (char)(1 << at % 8);
        write_file(good.data, good.size);
        good.data[at] ^= (char)(1 << at % 8);
        if (at < magic_bytes)
            expect_refusal(PATH, example_key(), CHECKPOINT_UNKNOWN, "not a starsift checkpoint");
        else
            expect_refusal(PATH, example_key(), CHECKPOINT_UNUSABLE, "damaged");
    }
    write_file(memset(good.data, 0, good.size), good.size);
    expect_refusal(PATH, example_key(), CHECKPOINT_UNUSABLE, "damaged");
    free(good.data);
}

static void refuses_a_state_that_no_search_reaches(void **unused) {
    (void)unused;
    SearchState states[] = {
        {.next_pair = 1001}, {.progress = 1.5}, {.progress = NAN}, {.result.overflow = true}};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        save(states[i]);
        expect_refusal(PATH, example_key(), CHECKPOINT_UNUSABLE, "damaged");
    }
}

static void names_a_later_version(void **unused) {
    (void)unused;
    const char later[] = "starsift checkpoint\n\3\0\0\0\xe7\xb4\xf5\x85";
    write_file(later, sizeof later - 1);
    expect_refusal(PATH, example_key(), CHECKPOINT_UNUSABLE, "format 3");
}

static void tells_absent_from_unreadable(void **unused) {
    (void)unused;
    SearchState state;
    Error error;
    assert_int_equal(checkpoint_load("no/such/file", example_key(), &state, &error), CHECKPOINT_ABSENT);
    expect_refusal(".", example_key(), CHECKPOINT_UNKNOWN, "folder");
}

static void belongs_to_one_search(void **unused) {
    (void)unused;
    Example other;
    make_example(&other);
    expect_refusal(FROZEN_PATH, checkpoint_key(&other.workunit, &other.plan, 31), CHECKPOINT_UNUSABLE,
                   "cap of 30 signals, not 31");
    other.plan.pair_count++;
    expect_refusal(FROZEN_PATH, key_of(&other), CHECKPOINT_UNUSABLE, "another search");
    make_example(&other);
    other.workunit.header.settings.triplet_thresh += 1e-9;
    expect_refusal(FROZEN_PATH, key_of(&other), CHECKPOINT_UNUSABLE, "another search");
    other.payload[15] ^= 1;
    expect_refusal(FROZEN_PATH, key_of(&other), CHECKPOINT_UNUSABLE, "another workunit");
}

static void ignores_what_does_not_change_the_search(void **unused) {
    (void)unused;
    Example same;
    make_example(&same);
    strcpy(same.workunit.header.name, "renamed");
    same.workunit.header.text = "<workunit_header>\r\n";
    same.workunit.header.settings.max_signals = 5;
    CheckpointKey key = checkpoint_key(&same.workunit, &same.plan, 30), expected = example_key();
    assert_memory_equal(&key, &expected, sizeof key);
}

// Never remake the fixture: it stands for the checkpoints on volunteers' disks.
static int copy_fixture(void **unused) {
    (void)unused;
    const char *source = getenv("STARSIFT_SOURCE");
    char fixture[PATH_MAX];
    snprintf(fixture, sizeof fixture, "%s/tests/client/version1.checkpoint", source ? source : "..");
    Error error;
    Bytes bytes;
    bool copied = input_file_read(fixture, 1 << 20, &bytes, &error) &&
                  output_file_save(FROZEN_PATH, bytes.data, bytes.size, &error);
    free(bytes.data);
    return !copied;
}

static int tidy_up(void **unused) {
    (void)unused;
    return unlink(FROZEN_PATH) | unlink(PATH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_version_1),
        cmocka_unit_test(reads_version_1),
        cmocka_unit_test(keeps_an_overflow_and_the_longest_profile),
        cmocka_unit_test(notices_every_cut_and_every_changed_byte),
        cmocka_unit_test(refuses_a_state_that_no_search_reaches),
        cmocka_unit_test(names_a_later_version),
        cmocka_unit_test(tells_absent_from_unreadable),
        cmocka_unit_test(belongs_to_one_search),
        cmocka_unit_test(ignores_what_does_not_change_the_search),
    };
    return cmocka_run_group_tests(tests, copy_fixture, tidy_up);
}
