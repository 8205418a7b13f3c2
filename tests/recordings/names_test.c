// Frequencies, angles, places and times in file names and in flags.
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "recordings/file_name.h"
#include "recordings/spelling.h"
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
        {"fm_99p1MHz_0p048Msps.cu8", 99100000, 48000, ""},
        {"sky_1.42e9Hz_2e6sps.cu8", 1420000000, 2000000, ""},
        {"RTL-SDR-20250411_183354-433_92MHz-48KSps.cu8", 0, 48000, ""},
        {"rec_20260301_221500_1420MHz.cu8", 1420000000, 0, ""},
        {"line_1420MHz_BW200kHz_rate_48kHz.cu8", 1420000000, 48000, ""},
        {"sky_bw_200kHz_2_4Msps.cu8", 0, 0, ""},
        {"sweep_1420-1421MHz.cu8", 0, 0, ""},
        {"sky_1_420_405_000Hz_2M4sps.cu8", 0, 0, ""},
        {"v2.1.42GHz_.5Msps.cu8", 0, 0, ""},
        {"rec_2026-03-01T21_15_00_250.wav", 0, 0, "2026-03-01T21:15:00.250Z"},
        {"sky_2026-03-01T21-15-00Z.wav", 0, 0, "2026-03-01T21:15:00.000Z"},
        {"sky_20260301_211500Zurich.wav", 0, 0, ""},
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
    assert_true(band_parse("1420.004:1420.006M", &band));
    assert_true(band.low_hz == 1420004000 && band.high_hz == 1420006000);
    assert_true(band_parse("500:2k", &band));
    assert_true(band.low_hz == 500 && band.high_hz == 2000);
    static const char *const bad[] = {
        "0.1:2k", "1420.006:1420.004M", "", "k", "5m", "1,5M", "2:1", "1:", "1:2:3", "nan", "1e3k"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(band_parse(bad[i], &band));
}

static void angles_rates_and_sites_have_their_usual_spellings(void **state) {
    (void)state;
    double value;
    static const char *const hours[] = {"17:45:40",   "17h45m40s",    "17 45 40.0",
                                        "17.7611111", "266.4166667d", "266d25m"};
    for (size_t i = 0; i < COUNT_OF(hours); i++)
        assert_true(right_ascension_parse(hours[i], &value) && fabs(value - 17.7611111) < 1e-6);
    static const char *const degrees[] = {"-00:30:36", "-0d30m36s", "−0°30′36″", "-0.51", "-0:30.6"};
    for (size_t i = 0; i < COUNT_OF(degrees); i++)
        assert_true(declination_parse(degrees[i], &value) && fabs(value + 0.51) < 1e-9);
    static const char *const bad[] = {"", "266.4", "17:61", "17.5:30", "17:45:40:1", "17,5", "-1", "17:"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(right_ascension_parse(bad[i], &value));
    assert_false(declination_parse("2h30m", &value));
    assert_true(rate_parse("48ksps", &value) && value == 48000);
    assert_true(rate_parse("2.4 MS/s", &value) && value == 2.4e6);
    assert_false(frequency_parse("48ksps", &value));

    Observatory site;
    assert_true(site_parse("38.43, 79.84W, 807m", &site));
    assert_true(site.latitude == 38.43 && site.longitude == -79.84 && site.metres == 807);
    assert_true(site_parse("-33,280,0", &site) && site.longitude == -80);
    assert_false(site_parse("38,43,-79,84", &site) || site_parse("38.4,-79.8", &site) ||
                 site_parse("99,0,0", &site));
}

static void a_time_has_a_zone_only_if_it_says_so(void **state) {
    (void)state;
    static const char *const zoned[] = {"20260301T221500Z", "2026-03-01 22:15:00 UTC", "2026-03-01T22:15Z",
                                        "2026-03-01 17:15:00.0 -0500", "2026/03/02 03:45:00+05:30"};
    double moment;
    bool has_zone;
    for (size_t i = 0; i < COUNT_OF(zoned); i++) {
        assert_true(moment_parse(zoned[i], &moment, &has_zone) && has_zone);
        assert_string_equal(julian_to_utc(moment).text, "2026-03-01T22:15:00.000Z");
    }
    assert_true(moment_parse("2026-03-01-22:15:00", &moment, &has_zone) && !has_zone);
    assert_true(moment_parse("2026-03-01", &moment, &has_zone) && moment == 2461100.5);
    static const char *const bad[] = {"01/03/2026", "2026-03-01 22:15 CET", "2026-02-30T01:00Z",
                                      "2026-03-01T10:15 PM", "2026-03-01T22"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(moment_parse(bad[i], &moment, &has_zone));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_tell_only_what_is_beyond_doubt),
        cmocka_unit_test(bands_take_prefixes_and_nothing_doubtful),
        cmocka_unit_test(angles_rates_and_sites_have_their_usual_spellings),
        cmocka_unit_test(a_time_has_a_zone_only_if_it_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
