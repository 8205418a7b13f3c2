#include "report/json.h"

#include <math.h>
#include <stdlib.h>

#include "tests/numbers.h"

static void numbers_are_rounded_to_their_digits(void **state) {
    (void)state;
    assert_string_equal(number_in_digits(0, ROUGH_DIGITS).text, "0");
    assert_string_equal(number_in_digits(-0.00012344, ROUGH_DIGITS).text, "-0.0001234");
    assert_string_equal(number_in_digits(9.99996, ROUGH_DIGITS).text, "10");
    assert_string_equal(number_in_digits(1420000000, FULL_DIGITS).text, "1420000000");
    Dice dice = {.seed = 1};
    for (int trial = 0; trial < 20000; trial++) {
        int digits = 1 + trial % FINE_DIGITS;
        double value = (roll(&dice) - 0.5) * pow(10, 20 * roll(&dice) - 8);
        char expected[sizeof(ShortText)];
        snprintf(expected, sizeof expected, "%.*g", digits, value);
        assert_true(strtod(number_in_digits(value, digits).text, NULL) == strtod(expected, NULL));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_rounded_to_their_digits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
