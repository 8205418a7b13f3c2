// The track search through stops, checkpoints and screens that go wrong.
#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "client/checkpoint.h"
#include "client/search.h"
#include "client/tracks/tree.h"
#include "tests/numbers.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

// Three passes, with a bright tone and a faint one in an outer pass.
typedef struct {
    Workunit workunit;
    Prepared prepared;
    CheckpointKey key;
    Result expected;
} Example;

typedef enum { SOUND, WRONG_SUM, OUT_OF_RANGE, SENDS_NOTHING } Fault;

typedef struct {
    Screen screen;
    Fault fault;
    int faulty_passes;
} FaultyScreen;

static bool sum_faultily(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                         Error *error) {
    FaultyScreen *faulty = (FaultyScreen *)screen;
    assert_true(tree_sum_pass(pass, (TreeOptions){0}, stop_token, tracks, error));
    if (tracks->count == 0 || faulty->faulty_passes-- <= 0) return true;
    if (faulty->fault == WRONG_SUM) tracks->items[tracks->count / 2].sum++;
    if (faulty->fault == OUT_OF_RANGE) tracks->items[0].first = 60000;
    if (faulty->fault == SENDS_NOTHING) tracks->count = 0;
    return true;
}

static SearchOutcome search(const Example *example, FaultyScreen screen, SearchOptions options,
                            SearchState *state, SearchTally *tally, Error *error) {
    screen.screen = (Screen){.name = "a faulty screen", .sum_tracks = sum_faultily};
    return search_run(&example->prepared, &screen.screen, &options, state, tally, error);
}

static int make_example(void **state) {
    static Example example;
    Error error;
    Workunit *workunit = &example.workunit;
    assert_true(synth_begin(workunit, 1 << 16, 0, 1, &error));
    settings_add_tracks(&workunit->header.settings, 250, 0.42, true);
    workunit->header.bits_per_sample = 16;
    const Injection tones[] = {{INJECT_TONE, 0.1, -3000, 20, 0, 0, 0},
                               {INJECT_TONE, 0.002, 1000, -203, 0, 0, 0}};
    assert_true(synth_finish(workunit, 7, tones, COUNT_OF(tones), &error) &&
                prepare_workunit(workunit, &example.prepared, &error));
    example.key = checkpoint_key(workunit, &example.prepared.plan, 0);
    SearchState done = {0};
    assert_int_equal(
        search(&example, (FaultyScreen){0}, (SearchOptions){0}, &done, &(SearchTally){0}, &error),
        SEARCH_DONE);
    example.expected = done.result;
    *state = &example;
    return 0;
}

static int free_example(void **state) {
    Example *example = *state;
    result_free(&example->expected);
    prepared_free(&example->prepared);
    workunit_free(&example->workunit);
    return 0;
}

static void both_tones_are_found(void **state) {
    const Example *example = *state;
    const Signal *tracks = example->expected.signals;
    assert_true(example->prepared.plan.tracks.pass_count == 3 && example->expected.track_count >= 2);
    assert_near(tracks[0].freq, 1420e6 - 3000, 0.5);
    assert_near(tracks[0].chirp_rate, 20, 0.1);
    assert_near(tracks[1].freq, 1420e6 + 1000, 0.2);
    assert_near(tracks[1].chirp_rate, -203, 0.05);
    assert_close(tracks[1].peak_power, 1 + 0.002 * 4096, 0.25);
}

// Hosts with different releases must agree, so no change may alter a result's bytes.
static void the_result_is_the_released_one(void **state) {
    const Example *example = *state;
    MemoryFile file;
    assert_true(memory_file_open(&file, &(Error){0}));
    result_print(file.stream, &example->workunit.header, &example->expected);
    assert_true(memory_file_close(&file, &(Error){0}));
    assert_int_equal(crc32_z(0, (const Bytef *)file.data, file.size), 0x444d5679U);
    free(file.data);
}

static CheckpointStatus save_and_load(CheckpointKey saved_as, CheckpointKey key, SearchState *state) {
    MemoryFile file;
    Error error;
    assert_true(memory_file_open(&file, &error));
    checkpoint_print(file.stream, saved_as, state);
    assert_true(memory_file_close(&file, &error));
    result_free(&state->result);
    CheckpointStatus status = checkpoint_parse((const uint8_t *)file.data, file.size, key, state, &error);
    free(file.data);
    return status;
}

static bool count_down(void *calls_left) {
    return --*(int *)calls_left >= 0;
}

static void a_stop_anywhere_changes_nothing(void **state) {
    const Example *example = *state;
    int calls = INT32_MAX;
    SearchOptions options = {.stop_token = {count_down, &calls}};
    SearchState whole = {0};
    search(example, (FaultyScreen){0}, options, &whole, &(SearchTally){0}, &(Error){0});
    result_free(&whole.result);
    unsigned passes_seen = 0;
    for (int total = INT32_MAX - calls, from_end = 1; from_end <= total; from_end += 1 + from_end / 2) {
        SearchState at = {0};
        Error error;
        calls = total - from_end;
        assert_int_equal(search(example, (FaultyScreen){0}, options, &at, &(SearchTally){0}, &error),
                         SEARCH_STOPPED);
        passes_seen |= 1U << at.next_pass;
        assert_true(at.result.count == 0 && (at.progress > 0) == (at.next_pass > 0) && at.progress < 1);
        assert_int_equal(save_and_load(example->key, example->key, &at), CHECKPOINT_LOADED);
        assert_int_equal(
            search(example, (FaultyScreen){0}, (SearchOptions){0}, &at, &(SearchTally){0}, &error),
            SEARCH_DONE);
        assert_int_equal(save_and_load(example->key, example->key, &at), CHECKPOINT_LOADED);
        assert_true(results_are_identical(&at.result, &example->expected) && at.progress == 1);
        result_free(&at.result);
    }
    assert_true(passes_seen & 4 && passes_seen & 3);
}

static void a_checkpoint_with_impossible_seeds_or_other_settings_is_refused(void **state) {
    Example *example = *state;
    SearchState at = {.next_pass = 1, .seeds = {1, 0, {{0, 0, 16, 0, 15, UINT16_MAX}}}};
    assert_int_equal(save_and_load(example->key, example->key, &at), CHECKPOINT_LOADED);
    at.seeds.items[0].first = 16;
    assert_int_equal(save_and_load(example->key, example->key, &at), CHECKPOINT_UNUSABLE);

    Workunit other = example->workunit;
    other.header.settings.tracks.odds /= 2;
    assert_int_equal(save_and_load(checkpoint_key(&other, &example->prepared.plan, 0), example->key, &at),
                     CHECKPOINT_UNUSABLE);
}

static void a_screen_may_be_wrong_once(void **state) {
    Example *example = *state;
    for (Fault fault = WRONG_SUM; fault <= OUT_OF_RANGE; fault++) {
        SearchState at = {0};
        SearchTally tally = {0};
        Error error;
        assert_int_equal(search(example, (FaultyScreen){.fault = fault, .faulty_passes = 1},
                                (SearchOptions){0}, &at, &tally, &error),
                         SEARCH_DONE);
        assert_true(tally.faults == 1 && results_are_identical(&at.result, &example->expected));
        result_free(&at.result);
    }
}

static void a_screen_that_stays_wrong_fails_the_search(void **state) {
    Example example = *(Example *)*state;
    example.prepared.plan.tracks.spans[0].threshold =
        example.prepared.plan.tracks.spans[0].threshold * 8 / 10; // some in every strip
    for (Fault fault = WRONG_SUM; fault <= SENDS_NOTHING; fault++) {
        SearchState at = {0};
        Error error;
        assert_int_equal(search(&example, (FaultyScreen){.fault = fault, .faulty_passes = 99},
                                (SearchOptions){0}, &at, &(SearchTally){0}, &error),
                         SEARCH_FAILED);
        assert_true(error.kind == ERROR_DEVICE && at.result.count == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_tones_are_found),
        cmocka_unit_test(the_result_is_the_released_one),
        cmocka_unit_test(a_stop_anywhere_changes_nothing),
        cmocka_unit_test(a_checkpoint_with_impossible_seeds_or_other_settings_is_refused),
        cmocka_unit_test(a_screen_may_be_wrong_once),
        cmocka_unit_test(a_screen_that_stays_wrong_fails_the_search),
    };
    return cmocka_run_group_tests(tests, make_example, free_example);
}
