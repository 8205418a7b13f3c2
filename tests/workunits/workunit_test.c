// Samples and payloads. Files as people save them are in test_saved_files.py.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "tests/unit.h"
#include "workunits/header_compose.h"
#include "workunits/limits.h"
#include "workunits/synth.h"

static Workunit noise(uint32_t bits_per_sample, uint64_t seed) {
    Error error;
    Workunit workunit;
    assert_true(synth_begin(&workunit, MIN_SAMPLES, 0.42, 1, &error));
    workunit.header.bits_per_sample = bits_per_sample;
    assert_true(synth_finish(&workunit, seed, NULL, 0, &error));
    return workunit;
}

static MemoryFile printed(const Workunit *workunit, bool binary) {
    Error error;
    MemoryFile file;
    assert_true(memory_file_open(&file, &error));
    workunit_print(file.stream, workunit, binary);
    assert_true(memory_file_close(&file, &error));
    return file;
}

// False if the bytes are refused. If they are not, they must give the original.
static bool is_accepted(const char *bytes, size_t size, const Workunit *original) {
    Error error;
    Workunit read;
    if (!workunit_parse(bytes, size, &read, &error)) return false;
    assert_string_equal(read.header.text, original->header.text);
    assert_memory_equal(read.payload, original->payload, payload_size(&original->header));
    workunit_free(&read);
    return true;
}

static void each_depth_unpacks_as_the_format_says(void **state) {
    (void)state;
    static const float top = 3.335875F;
    static const Sample expected[4][2] = {
        {{1, -1}, {-1, 1}}, {{-1, 1}, {top, -1}}, {{5.5F, -1.5F}, {-4.5F, 4.5F}}, {{-42, 60}, {127, -128}}};
    for (int depth = 0; depth < 4; depth++) {
        uint8_t payload[16] = {0x3C, 0xD6, 0x80, 0x7F};
        Workunit workunit = {{.sample_count = 8, .bits_per_sample = 2U << depth}, payload};
        Sample samples[8];
        workunit_unpack(&workunit, samples);
        assert_memory_equal(samples, expected[depth], sizeof expected[depth]);
    }
}

// The squared correlation between Gaussian noise and its quantised copy is known for each depth.
static void packing_loses_only_what_theory_says(void **state) {
    (void)state;
    static const double efficiency[4] = {2 / M_PI, 0.8825, 0.9885, 0.9998};
    static Sample before[MIN_SAMPLES], after[MIN_SAMPLES];
    for (int depth = 0; depth < 4; depth++) {
        Workunit workunit = noise(2U << depth, 7);
        synth_noise(&workunit.header, 7, before);
        workunit_unpack(&workunit, after);
        double product = 0, power_before = 0, power_after = 0, sum = 0;
        for (size_t i = 0; i < MIN_SAMPLES; i++) {
            product += before[i].re * after[i].re + before[i].im * after[i].im;
            power_before += before[i].re * before[i].re + before[i].im * before[i].im;
            power_after += after[i].re * after[i].re + after[i].im * after[i].im;
            sum += after[i].re + after[i].im;
        }
        double loss = 1 - product * product / power_before / power_after;
        assert_float_equal(loss / (1 - efficiency[depth]), 1, 0.1);
        assert_float_equal(power_before / MIN_SAMPLES, 1, 0.02);
        assert_true(fabs(sum) < 4 * sqrt(power_after));
        workunit_free(&workunit);
    }
}

static void silence_packs_and_nan_does_not(void **state) {
    (void)state;
    static Sample samples[MIN_SAMPLES];
    Error error;
    Workunit workunit = noise(16, 1);
    assert_true(workunit_pack(&workunit, samples, &error));
    assert_memory_equal(workunit.payload, samples, payload_size(&workunit.header));
    samples[5].im = NAN;
    assert_false(workunit_pack(&workunit, samples, &error));
    workunit_free(&workunit);
}

static void a_cut_anywhere_before_the_payloads_end_is_refused(void **state) {
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        Workunit workunit = noise(2U << variant / 2, 1);
        MemoryFile file = printed(&workunit, variant % 2);
        assert_true(is_accepted(file.data, file.size, &workunit));
        size_t needed = file.size - strlen(">\n</workunit>\n");
        for (size_t lost = 1; lost <= needed; lost += lost < 80 ? 1 : 97)
            assert_false(is_accepted(file.data, needed - lost, &workunit));
        free(file.data);
        workunit_free(&workunit);
    }
}

static size_t strip_trailing_spaces(char *text, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        while (text[i] == '\n' && kept > 0 && text[kept - 1] == ' ') kept--;
        text[kept++] = text[i];
    }
    return kept;
}

// Zero bytes are spaces, so a stripped dead stretch is a run of empty lines.
static void stripped_spaces_come_back_even_where_whole_lines_are_dead(void **state) {
    (void)state;
    static const size_t dead[][2] = {{0, 0}, {0, 200}, {4000, 4500}, {8000, 8192}, {0, 8192}};
    for (size_t i = 0; i < COUNT_OF(dead); i++) {
        Workunit workunit = noise(2, i);
        memset(workunit.payload + dead[i][0], 0, dead[i][1] - dead[i][0]);
        assert_true(workunit_seal(&workunit, &(Error){0}));
        MemoryFile file = printed(&workunit, false);
        size_t size = strip_trailing_spaces(file.data, file.size);
        assert_true(size < file.size && is_accepted(file.data, size, &workunit));
        free(file.data);
        workunit_free(&workunit);
    }
}

static void bytes_lost_from_a_payload_never_change_the_samples_quietly(void **state) {
    (void)state;
    Workunit workunit = noise(2, 3);
    MemoryFile file = printed(&workunit, false);
    char *damaged = test_malloc(file.size);
    size_t refused = 0, start = (size_t)(strstr(file.data, "setiathome\">") - file.data) + 13;
    for (size_t at = start, trial = 0; at + 200 < file.size; at += 23, trial++) {
        size_t lost = 1 + trial % 140;
        memcpy(damaged, file.data, at);
        memcpy(damaged + at, file.data + at + lost, file.size - at - lost);
        refused += !is_accepted(damaged, file.size - lost, &workunit);
    }
    assert_true(refused > 400);
    test_free(damaged);
    free(file.data);
    workunit_free(&workunit);
}

static void a_payload_one_group_short_ends_in_the_stock_programs_bytes(void **state) {
    (void)state;
    for (size_t missing = 1; missing <= 2; missing++) {
        Workunit workunit = noise(missing == 2 ? 2 : 4, 1);
        workunit.header.has_checksum = false; // as in SETI@home's own
        assert_true(header_compose(&workunit.header, &(Error){0}));
        MemoryFile file = printed(&workunit, false);
        char *length = strstr(file.data, "<data length=") + strlen("<data length="), digits[24];
        memcpy(length, digits, (size_t)snprintf(digits, sizeof digits, "%ld", strtol(length, NULL, 10) - 4));
        char *end = strstr(file.data, "\n</data>");
        memmove(end - 4, end, strlen(end));
        memcpy(workunit.payload + payload_size(&workunit.header) - missing, "\xDC\x43", missing);
        assert_true(is_accepted(file.data, file.size - 4, &workunit));
        free(file.data);
        workunit_free(&workunit);
    }
}

static void one_changed_bit_of_the_samples_shows(void **state) {
    (void)state;
    Workunit workunit = noise(4, 1), read;
    workunit.payload[1000] ^= 4;
    for (int binary = 0; binary < 2; binary++) {
        MemoryFile file = printed(&workunit, binary);
        Error error;
        assert_false(workunit_parse(file.data, file.size, &read, &error));
        assert_non_null(strstr(error.message, "the samples are damaged"));
        free(file.data);
    }
    workunit_free(&workunit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_depth_unpacks_as_the_format_says),
        cmocka_unit_test(packing_loses_only_what_theory_says),
        cmocka_unit_test(silence_packs_and_nan_does_not),
        cmocka_unit_test(a_cut_anywhere_before_the_payloads_end_is_refused),
        cmocka_unit_test(stripped_spaces_come_back_even_where_whole_lines_are_dead),
        cmocka_unit_test(bytes_lost_from_a_payload_never_change_the_samples_quietly),
        cmocka_unit_test(a_payload_one_group_short_ends_in_the_stock_programs_bytes),
        cmocka_unit_test(one_changed_bit_of_the_samples_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
