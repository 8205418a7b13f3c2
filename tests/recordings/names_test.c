// Frequencies and times in file names and in flags.
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "recordings/bands.h"
#include "recordings/file_name.h"
#include "tests/unit.h"

static void assert_clue(double got, double wanted) {
    assert_true(wanted == 0 ? isnan(got) : fabs(got - wanted) < 1e-3);
}

static void names_tell_only_what_is_beyond_doubt(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double frequency_hz, sample_rate;
        const char *start;
    } cases[] = {
        {"SDRSharp_20200131_235959Z_1420405000Hz_IQ.wav", 1420405000, 0, "2020-01-31T23:59:59.000Z"},
        {"SDRuno_20200907_184033Z_88110kHz.wav", 88110000, 0, "2020-09-07T18:40:33.000Z"},
        {"20171127T104156Z_77500_HB9RYZ_iq.wav", 77500, 0, "2017-11-27T10:41:56.000Z"},
        {"gqrx_20240229_010203_433920000_1800000_fc.raw", 433920000, 1800000, "2024-02-29T01:02:03.000Z"},
        {"baseband_7100000Hz_12-30-45_25-12-2023.wav", 7100000, 0, ""},
        {"20-Jan-2020 015024.000 162.550MHz.wav", 162550000, 0, ""},
        {"dish.1.42GHz_2.4Msps_20200101_120000.cu8", 1420000000, 2400000, ""},
        {"line_1420MHz_200kHz.wav", 0, 0, ""},
        {"line_1420,405MHz_20201340_120000Z.wav", 0, 0, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NameClues clues = file_name_clues(cases[i].name);
        assert_clue(clues.frequency_hz, cases[i].frequency_hz);
        assert_clue(clues.sample_rate, cases[i].sample_rate);
        assert_string_equal(julian_to_utc(clues.start_julian_date).text, cases[i].start);
    }
}

static void bands_take_prefixes_and_nothing_doubtful(void **state) {
    (void)state;
    Band band;
    assert_true(band_parse("1420.405751M:1.5 GHz", &band));
    assert_true(band.low_hz == 1420405751 && band.high_hz == 1.5e9);
    assert_true(band_parse("-77.5kHz", &band));
    assert_true(band.low_hz == -77500 && band.high_hz == -77500);
    static const char *const bad[] = {"", "k", "5m", "1,5M", "2:1", "1:", "1:2:3", "nan", "1e3k"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(band_parse(bad[i], &band));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_tell_only_what_is_beyond_doubt),
        cmocka_unit_test(bands_take_prefixes_and_nothing_doubtful),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
