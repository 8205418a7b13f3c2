// What base/os promises of memory, threads and processes, on every system.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/memory_file.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "tests/unit.h"

static void aligned_memory_is_zeroed_and_freed_like_any(void **state) {
    (void)state;
    Error error;
    for (size_t count = 0; count < 5000000; count = 40 * count + 1) {
        char *blocks[] = {allocate_aligned(count + 1, 1, &error), allocate_large(count + 1, 1, &error)};
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            assert_true(blocks[i] && (uintptr_t)blocks[i] % 64 == 0 && !blocks[i][0] && !blocks[i][count]);
            free(blocks[i]);
        }
    }
    assert_null(allocate_large(SIZE_MAX / 2, 4, &error));
    assert_null(reserve(NULL, &(size_t){0}, SIZE_MAX / 4, 8, &error));
}

static void a_memory_file_keeps_all_that_is_printed(void **state) {
    (void)state;
    for (size_t lines = 0; lines <= 30000; lines += 30000) {
        Error error;
        MemoryFile file;
        assert_true(memory_file_open(&file, &error));
        for (size_t i = 0; i < lines; i++) fprintf(file.stream, "%.2f %g\n", 0.125, 1e-5);
        assert_true(memory_file_close(&file, &error));
        assert_int_equal(file.size, 11 * lines);
        assert_string_equal(file.data + (lines ? file.size - 11 : 0), lines ? "0.12 1e-05\n" : "");
        free(file.data);
    }
}

static void waits_last_as_long_as_asked(void **state) {
    (void)state;
    double started = wall_seconds();
    sleep_seconds(-1);
    sleep_seconds(0.02);
    assert_true(wall_seconds() - started > 0.015);

    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never;
    condition_init(&never);
    pthread_mutex_lock(&lock);
    int waits = 0;
    for (started = wall_seconds(); wall_seconds() - started < 0.05; waits++)
        condition_wait_for(&never, &lock, 0.03);
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&never);
    assert_in_range(waits, 1, 5);
}

static void it_runs_a_program_and_hears_of_its_failure(void **state) {
    (void)state;
    Error error;
    char output[20], *self = program_beside_this("system_test");
    assert_null(program_beside_this("absent"));
    assert_non_null(self);
    assert_true(program_run((const char *[]){self, "two words", NULL}, output, sizeof output, &error));
    assert_string_equal(output, "two words\n");
    assert_false(program_run((const char *[]){self, "", NULL}, output, sizeof output, &error));
    assert_false(program_run((const char *[]){"absent", NULL}, output, sizeof output, &error));
    free(self);
}

static void it_knows_the_machine(void **state) {
    (void)state;
    Error error;
    uint64_t seeds[2];
    assert_true(random_seed(&seeds[0], &error) && random_seed(&seeds[1], &error) && seeds[0] != seeds[1]);
    assert_in_range(core_count(), 1, 1 << 16);
    assert_in_range(usable_memory(), 1 << 26, UINT64_C(1) << 50);
    assert_false(process_has_ended(getpid()));
    assert_true(process_has_ended(99999996));
    assert_null(library_open(LIBRARY_FILE("absent", "1")));
}

static void the_c_library_means_the_same_everywhere(void **state) {
    (void)state;
    assert_true(erand48((unsigned short[]){1, 2, 3}) == 0x1.c49aaf1b99e00p-2);
    char text[] = "a,,Tau Ceti", *rest = text;
    assert_ptr_equal(memmem(text, sizeof text, "i", 2), text + 10);
    assert_null(memmem(text, 10, "ti", 2));
    assert_ptr_equal(strcasestr(text, "CETI"), text + 7);
    assert_null(strcasestr(text, "cetus"));
    assert_true(strcmp(strsep(&rest, ","), "a") == 0 && !*strsep(&rest, ","));
    assert_true(strsep(&rest, ",") == text + 3 && !rest);
}

// With an argument, it is the program that its own test runs.
int main(int count, char **words) {
    process_start();
    if (count > 1) return puts(words[1]) < 0 || !*words[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aligned_memory_is_zeroed_and_freed_like_any),
        cmocka_unit_test(a_memory_file_keeps_all_that_is_printed),
        cmocka_unit_test(waits_last_as_long_as_asked),
        cmocka_unit_test(it_runs_a_program_and_hears_of_its_failure),
        cmocka_unit_test(the_c_library_means_the_same_everywhere),
        cmocka_unit_test(it_knows_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
