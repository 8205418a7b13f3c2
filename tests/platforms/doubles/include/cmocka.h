// As much of cmocka as the unit tests use, for Windows, where Debian has none. It prints the same verdicts.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*CMUnitTestFunction)(void **state);
typedef int (*CMFixtureFunction)(void **state);

struct CMUnitTest {
    const char *name;
    CMUnitTestFunction test_func;
    CMFixtureFunction setup_func, teardown_func;
    void *initial_state;
};

#define cmocka_unit_test_prestate_setup_teardown(test, setup, teardown, state)                               \
    { #test, test, setup, teardown, state }
#define cmocka_unit_test_setup_teardown(test, setup, teardown)                                               \
    { #test, test, setup, teardown, NULL }
#define cmocka_unit_test_setup(test, setup)                                                                  \
    { #test, test, setup, NULL, NULL }
#define cmocka_unit_test_teardown(test, teardown)                                                            \
    { #test, test, NULL, teardown, NULL }
#define cmocka_unit_test_prestate(test, state)                                                               \
    { #test, test, NULL, NULL, state }
#define cmocka_unit_test(test)                                                                               \
    { #test, test, NULL, NULL, NULL }

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int _cmocka_run_group_tests(const char *name, const struct CMUnitTest *tests, size_t count,
                            CMFixtureFunction setup, CMFixtureFunction teardown);
#define cmocka_run_group_tests(tests, setup, teardown)                                                       \
    _cmocka_run_group_tests(#tests, tests, sizeof(tests) / sizeof *(tests), setup, teardown)

// It takes the names that begin as the pattern does.
void cmocka_set_test_filter(const char *pattern);

void skip(void);
void cmocka_require(bool holds, const char *claim, const char *file, int line);
bool cmocka_same_text(const char *text, const char *expected);
bool cmocka_in_range(uintmax_t value, uintmax_t least, uintmax_t most);

#define test_malloc malloc
#define test_calloc calloc
#define test_free free
#define print_message(...) printf(__VA_ARGS__)
#define print_error(...) printf(__VA_ARGS__)
#define assert_true(claim) cmocka_require((claim) != 0, #claim, __FILE__, __LINE__)
#define assert_false(claim) assert_true(!(claim))
#define _fail(file, line) cmocka_require(false, "failed", file, line) // NOLINT(bugprone-reserved-identifier)
#define fail() _fail(__FILE__, __LINE__)
#define fail_msg(...) (printf(__VA_ARGS__), putchar('\n'), fail())
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((uintptr_t)(pointer) != 0)
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_int_not_equal(a, b) assert_true((uintmax_t)(a) != (uintmax_t)(b))
#define assert_in_range(value, least, most) assert_true(cmocka_in_range(value, least, most))
#define assert_float_equal(a, b, margin) assert_true(fabsf((float)(a) - (float)(b)) <= (float)(margin))
#define assert_string_equal(a, b) assert_true(cmocka_same_text(a, b))
#define assert_string_not_equal(a, b) assert_true(strcmp(a, b) != 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_memory_not_equal(a, b, size) assert_true(memcmp(a, b, size) != 0)
