#include "tests/platforms/doubles/include/cmocka.h"

#include <setjmp.h>

typedef enum { PASSED, FAILED, SKIPPED } Verdict;

static jmp_buf escape;
static const char *filter = "*";

void cmocka_set_test_filter(const char *pattern) {
    filter = pattern;
}

void skip(void) {
    longjmp(escape, SKIPPED);
}

void cmocka_require(bool holds, const char *claim, const char *file, int line) {
    if (holds) return;
    printf("%s:%d: %s\n", file, line, claim);
    longjmp(escape, FAILED);
}

bool cmocka_same_text(const char *text, const char *expected) {
    if (strcmp(text, expected) == 0) return true;
    printf("\"%s\" != \"%s\"\n", text, expected);
    return false;
}

bool cmocka_in_range(uintmax_t value, uintmax_t least, uintmax_t most) {
    return value >= least && value <= most;
}

static Verdict run_case(const struct CMUnitTest *test, void *state) {
    switch (setjmp(escape)) {
    case FAILED: return FAILED;
    case SKIPPED: return SKIPPED;
    default: break;
    }
    if (test->setup_func && test->setup_func(&state) != 0) return FAILED;
    test->test_func(&state);
    return test->teardown_func && test->teardown_func(&state) != 0 ? FAILED : PASSED;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int _cmocka_run_group_tests(const char *name, const struct CMUnitTest *tests, size_t count,
                            CMFixtureFunction setup, CMFixtureFunction teardown) {
    static const char *const words[] = {[PASSED] = "OK", [FAILED] = "FAILED", [SKIPPED] = "SKIPPED"};
    void *shared = NULL;
    if (setup && setup(&shared) != 0) return 1;
    int failures = 0;
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        if (strncmp(test->name, filter, strcspn(filter, "*")) != 0) continue;
        printf("[ RUN ] %s: %s\n", name, test->name);
        fflush(stdout);
        Verdict verdict = run_case(test, shared ? shared : test->initial_state);
        printf("[ %s ] %s\n", words[verdict], test->name);
        failures += verdict == FAILED;
    }
    return failures + (teardown && teardown(&shared) != 0);
}
