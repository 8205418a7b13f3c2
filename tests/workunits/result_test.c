#include "workunits/result.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory_file.h"
#include "tests/unit.h"
#include "workunits/header_compose.h"
#include "workunits/signal.h"

typedef struct {
    Header header;
    Result result;
    MemoryFile file;
} Example;

// Every field of the kind gets a value of its own.
static Signal signal_of(SignalKind kind) {
    Signal signal = {.kind = kind, .fft_len = 64, .len_prof = kind == PULSE ? 100 : 0};
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++)
        if (!row->always_zero && row->field.type == FIELD_REAL && signal_field_applies(row, kind))
            *(double *)((char *)&signal + row->field.offset) = (double)(row - SIGNAL_FIELDS) - 2.625;
    signal.pot_length = kind == GAUSSIAN ? MAX_PROFILE_LENGTH : signal.len_prof;
    for (uint32_t i = 0; i < signal.pot_length; i++) signal.pot[i] = (uint8_t)(255 - i);
    return signal;
}

static Example example_result(bool overflow, bool with_bests) {
    Error error;
    Example example = {.result.overflow = overflow};
    assert_true(header_init_default(&example.header, &error));
    example.header.settings.max_signals = overflow ? CLASSIC_KINDS : 30;
    assert_true(header_compose(&example.header, &error));
    for (SignalKind kind = 0; kind < TRACK; kind++) {
        example.result.best[kind] = signal_of(kind);
        example.result.has_best[kind] = with_bests;
        assert_true(result_append(&example.result, &example.result.best[kind], &error));
    }
    assert_true(memory_file_open(&example.file, &error));
    result_print(example.file.stream, &example.header, &example.result);
    assert_true(memory_file_close(&example.file, &error));
    return example;
}

static void example_free(Example *example) {
    header_free(&example->header);
    result_free(&example->result);
    free(example->file.data);
}

static void assert_same_signal(const Signal *got, const Signal *expected) {
    assert_int_equal(got->kind, expected->kind);
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++)
        assert_true(row->always_zero || field_get(&row->field, got) == field_get(&row->field, expected));
    assert_int_equal(got->pot_length, expected->pot_length);
    assert_memory_equal(got->pot, expected->pot, sizeof got->pot);
}

// False if the first `size` bytes are refused. If they are not, they must give the whole result.
static bool is_accepted(const Example *example, size_t size) {
    Error error;
    Header header;
    Result result;
    if (!result_parse(example->file.data, size, &header, &result, &error)) return false;
    assert_string_equal(header.text, example->header.text);
    assert_int_equal(result.overflow, example->result.overflow);
    assert_int_equal(result.count, CLASSIC_KINDS);
    for (SignalKind kind = 0; kind < TRACK; kind++) {
        assert_same_signal(&result.signals[kind], &example->result.signals[kind]);
        assert_int_equal(result.has_best[kind], example->result.has_best[kind]);
        if (result.has_best[kind]) assert_same_signal(&result.best[kind], &example->result.best[kind]);
    }
    header_free(&header);
    result_free(&result);
    return true;
}

static void a_result_is_whole_only_with_its_closing_tag(void **state) {
    (void)state;
    Example example = example_result(false, true);
    assert_true(is_accepted(&example, example.file.size));
    assert_true(is_accepted(&example, example.file.size - 1));
    for (size_t size = 0; size < example.file.size - 1; size++)
        if (size % 13 == 0 || example.file.data[size - 1] == '>') assert_false(is_accepted(&example, size));
    example_free(&example);
}

static void an_overflow_is_whole_with_its_last_signal(void **state) {
    (void)state;
    Example example = example_result(true, false);
    assert_null(strstr(example.file.data, "<best_"));
    assert_null(strstr(example.file.data, "<setiathome_version>"));
    size_t last_signal_end = example.file.size - strlen("\n</result>\n");
    for (size_t size = 1; size <= example.file.size; size++)
        if (example.file.data[size - 1] == '>' || size + 40 > example.file.size)
            assert_int_equal(is_accepted(&example, size), size >= last_signal_end);
    example_free(&example);
}

static void a_missing_best_gaussian_is_written_as_zeros_and_read_as_none(void **state) {
    (void)state;
    Example example = example_result(false, false);
    assert_non_null(strstr(example.file.data, "</triplet>\n<best_gaussian>\n  <peak_power>0</peak_power>\n"));
    assert_non_null(
        strstr(example.file.data, "<max_power>0</max_power>\n</best_gaussian>\n<setiathome_version>"));
    assert_true(is_accepted(&example, example.file.size));
    example_free(&example);
}

static void a_profiles_length_counts_the_characters_between_its_tags(void **state) {
    (void)state;
    Example example = example_result(false, true);
    int profiles = 0;
    for (const char *pot = example.file.data; (pot = strstr(pot + 1, "<pot length=")); profiles++)
        assert_int_equal(strtol(strchr(pot, '=') + 1, NULL, 10),
                         strstr(pot, "</pot>") - strchr(pot, '>') - 1);
    assert_int_equal(profiles, 4);
    example_free(&example);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_is_whole_only_with_its_closing_tag),
        cmocka_unit_test(an_overflow_is_whole_with_its_last_signal),
        cmocka_unit_test(a_missing_best_gaussian_is_written_as_zeros_and_read_as_none),
        cmocka_unit_test(a_profiles_length_counts_the_characters_between_its_tags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
