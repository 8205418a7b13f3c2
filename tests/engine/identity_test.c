// A result belongs to its samples, and to every setting that shaped it.
#include "workunits/identity.h"

#include <string.h>

#include "base/memory.h"
#include "tests/unit.h"
#include "workunits/header_fields.h"
#include "workunits/limits.h"
#include "workunits/synth.h"

static Workunit original, copy;

static void make(Workunit *workunit) {
    Error error;
    assert_true(synth_begin(workunit, MIN_SAMPLES, 0.42, 1, &error));
    assert_true(synth_finish(workunit, 1, NULL, 0, &error));
}

static int make_both(void **state) {
    (void)state;
    make(&original);
    make(&copy);
    return 0;
}

static int free_both(void **state) {
    (void)state;
    workunit_free(&original);
    workunit_free(&copy);
    return 0;
}

static void expect_same(void) {
    Error why;
    assert_true(same_workunit(&original.header, &copy.header, &why));
    assert_true(same_workunit(&copy.header, &original.header, &why));
}

static void expect_difference(const char *name) {
    Error why;
    assert_false(same_workunit(&original.header, &copy.header, &why));
    assert_false(same_workunit(&copy.header, &original.header, &why));
    assert_non_null(strstr(why.message, name));
}

static void change_each_field(const Section *section, void *record) {
    for (const Field *field = section->fields; field->name; field++) {
        void *place = (char *)record + field->offset;
        double before = field_get(field, record);
        if (field->type == FIELD_REAL) {
            *(double *)place = before * 1.001 + 1e-3;
            expect_difference(field->name);
            *(double *)place = before;
        } else {
            *(uint32_t *)place ^= 1;
            expect_difference(field->name);
            *(uint32_t *)place ^= 1;
        }
        expect_same();
    }
}

static void every_setting_counts(void **state) {
    (void)state;
    const Section *sections[] = {&DATA_DESC, &RECEIVER_CFG, &ANALYSIS_CFG, &SUBBAND_DESC, &TRACK_CFG};
    for (size_t i = 0; i < COUNT_OF(sections); i++) change_each_field(sections[i], &copy.header);
    change_each_field(&CHIRP_PARAMETER, copy.header.settings.chirps);
    change_each_field(&COORDINATE, copy.header.pointings + 1);
    copy.header.settings.chirp_count--;
    expect_difference("drift ranges");
}

static void the_samples_count(void **state) {
    (void)state;
    copy.header.checksum ^= 1;
    expect_difference("the samples differ");
}

static void the_stock_programs_header_is_the_same(void **state) {
    (void)state;
    copy.header.has_checksum = false;
    copy.header.settings.chirp_resolution = (float)copy.header.settings.chirp_resolution;
    expect_same();
}

static void an_older_split_is_not(void **state) {
    (void)state;
    copy.header.has_checksum = false;
    copy.header.origin = original.header.origin = (Origin){.recording = "sky.cu8"};
    expect_difference("the samples differ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_setting_counts, make_both, free_both),
        cmocka_unit_test_setup_teardown(the_samples_count, make_both, free_both),
        cmocka_unit_test_setup_teardown(the_stock_programs_header_is_the_same, make_both, free_both),
        cmocka_unit_test_setup_teardown(an_older_split_is_not, make_both, free_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
