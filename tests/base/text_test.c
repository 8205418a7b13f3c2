#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "tests/unit.h"

static void assert_prints(void (*print)(FILE *, const char *), const char *text, const char *expected) {
    Error error;
    MemoryFile file;
    assert_true(memory_file_open(&file, &error));
    print(file.stream, text);
    assert_true(memory_file_close(&file, &error));
    assert_string_equal(file.data, expected);
    free(file.data);
}

static void control_codes_and_broken_utf8_are_masked(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Zo\xC3\xAB \xE2\x82\xAC \xF0\x9F\x93\xA1", "Zo\xC3\xAB \xE2\x82\xAC \xF0\x9F\x93\xA1"},
        {"a\x1B[2J\n\t\x7F", "a?[2J???"},
        {"\xC2\x9B", "??"},      // the one-character form of ESC [
        {"\x9B", "?"},           // and its Latin-1 form
        {"\xC0\xBC", "??"},      // an overlong '<'
        {"\xED\xA0\x80", "???"}, // half of a surrogate pair
        {"\xE2\x80\xA8", "???"}, // a line separator
        {"x\xE2\x82", "x??"},    // cut short
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_prints(text_print, cases[i][0], cases[i][1]);
        char copy[32];
        snprintf(copy, sizeof copy, "%s", cases[i][0]);
        text_sanitize(copy);
        assert_string_equal(copy, cases[i][1]);
    }
}

static void text_stays_text_in_markup_json_and_csv(void **state) {
    (void)state;
    assert_prints(text_print_markup, "<a b='c'>\"&", "&lt;a b=&#39;c&#39;&gt;&quot;&amp;");
    assert_prints(text_print_json, "a\"b\\c\n", "\"a\\\"b\\\\c?\"");
    assert_prints(text_print_csv, "plain name", "plain name");
    assert_prints(text_print_csv, "a,\"b\"", "\"a,\"\"b\"\"\"");
    assert_prints(text_print_csv, "=1+1", "'=1+1");
    assert_prints(text_print_csv, " @SUM(A1,A2)", "\"' @SUM(A1,A2)\"");
    assert_prints(text_print_csv, "a;=1", "\"a;=1\"");
    assert_prints(text_print_csv, "\t-1", "?-1");
}

static void numbers_are_read_strictly(void **state) {
    (void)state;
    static const char *const bad[] = {"", " 1", "1 ", "1,5", "0x10", "nan", "inf", "1e999", "1e", "--1", "."};
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(text_to_number(bad[i], &value));
    assert_true(text_to_number("-1.25E+2", &value) && value == -125);
    uint64_t whole = 0;
    assert_true(text_to_unsigned("18446744073709551615", &whole) && whole == UINT64_MAX);
    assert_false(text_to_unsigned("18446744073709551616", &whole));
    assert_false(text_to_unsigned("-1", &whole));
}

static void numbers_are_written_short_and_exact(void **state) {
    (void)state;
    assert_string_equal(number_to_text(0.1).text, "0.1");
    assert_string_equal(number_to_text(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(number_to_text(1420e6).text, "1420000000");
}

static void julian_dates_become_utc(void **state) {
    (void)state;
    assert_string_equal(julian_to_utc(2451545).text, "2000-01-01T12:00:00.000Z");
    assert_string_equal(julian_to_utc(2440587.5 - 0.25 / 86400).text, "1969-12-31T23:59:59.750Z");
    assert_string_equal(julian_to_utc(2451545.5 - 0.0002 / 86400).text, "2000-01-02T00:00:00.000Z");
    assert_string_equal(julian_to_utc(1721425.5).text, "0001-01-01T00:00:00.000Z");
    assert_string_equal(julian_to_utc(0).text, "");
    assert_string_equal(julian_to_utc(NAN).text, "");
}

static void utc_is_read_with_or_without_a_zone(void **state) {
    (void)state;
    static const char *const noon[] = {"2000-01-01T12:00:00.000Z", "2000-01-01 12:00",
                                       "2000-01-01T14:30+02:30", "2000-01-01T07:00:00-0500",
                                       "2000-01-01T13:00:00+01"};
    static const char *const bad[] = {
        "",           "2000-02-30",       "2000-13-01",  "2000-00-10",
        "01/02/2000", "2000-01-01T25:00", "2000-01-01T", "2000-01-01T12:00 CET"};
    double date = 0;
    for (size_t i = 0; i < COUNT_OF(noon); i++) assert_true(utc_to_julian(noon[i], &date) && date == 2451545);
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(utc_to_julian(bad[i], &date));
    assert_true(utc_to_julian("2024-02-29T23:59:59.125Z", &date));
    assert_string_equal(julian_to_utc(date).text, "2024-02-29T23:59:59.125Z");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_codes_and_broken_utf8_are_masked),
        cmocka_unit_test(text_stays_text_in_markup_json_and_csv),
        cmocka_unit_test(numbers_are_read_strictly),
        cmocka_unit_test(numbers_are_written_short_and_exact),
        cmocka_unit_test(julian_dates_become_utc),
        cmocka_unit_test(utc_is_read_with_or_without_a_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
