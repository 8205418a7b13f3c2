// Reading and writing whole files, in the empty folder that the runner provides.
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>
#include <zlib.h>
#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#endif

#include "base/file_identity.h"
#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/os/files.h"
#include "base/output_file.h"
#include "tests/unit.h"

static void save(const char *path, const void *bytes, size_t size) {
    Error error;
    assert_true(output_file_save(path, bytes, size, &error));
}

static void assert_text(const char *path, const char *expected) {
    Error error;
    Bytes text;
    assert_true(input_file_read_text(path, 100, &text, &error));
    assert_string_equal(text.data, expected);
    assert_int_equal(text.size, strlen(expected));
    free(text.data);
}

static void assert_unreadable(const char *path, size_t limit, const char *cause) {
    Error error;
    Bytes text;
    assert_false(input_file_read_text(path, limit, &text, &error));
    assert_non_null(strstr(error.message, path));
    assert_non_null(strstr(error.message, cause));
}

static int count_hidden_files(void) {
    int count = -2; // . and ..
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) count += entry->d_name[0] == '.';
    if (folder) closedir(folder);
    return count;
}

static void the_old_file_stands_until_the_commit(void **state) {
    (void)state;
    Error error;
    OutputFile file;
    save("kept", "old", 3);
    assert_true(output_file_open(&file, "kept", &error));
    fputs("new", file.stream);
    fflush(file.stream);
    assert_text("kept", "old");
    output_file_discard(&file);
    assert_text("kept", "old");
    assert_int_equal(count_hidden_files(), 0);
}

static void a_commit_replaces_the_old_file(void **state) {
    (void)state;
    save("Ω kept", "old", 3);
    save("Ω kept", "new\n\x1A.", 6);
    assert_text("Ω kept", "new\n\x1A.");
    Error error;
    assert_false(output_file_check("nowhere/file", &error));
    assert_non_null(strstr(error.message, "make its folder first"));
    assert_false(output_file_check(".", &error));
    assert_true(output_file_check("Ω kept", &error));
    assert_int_equal(count_hidden_files(), 0);
}

static void two_writers_do_not_share_a_temporary_file(void **state) {
    (void)state;
    Error error;
    OutputFile first, second;
    assert_true(output_file_open(&first, "first", &error));
    assert_true(output_file_open(&second, "second", &error));
    assert_string_not_equal(first.temporary, second.temporary);
    output_file_discard(&first);
    output_file_discard(&second);
}

static void only_what_the_dead_left_is_swept(void **state) {
    (void)state;
    static const char *const dead[] = {".starsift-99999996-0.tmp", ".starsift-7-0-00000000.tmp"};
    static const char *const others[] = {".starsift-99999996-0-00000000.tmp",
                                         ".starsift-99999996-0.tmp.mine"};
    Error error;
    OutputFile living;
    assert_true(output_file_open(&living, "living", &error));
    for (size_t i = 0; i < 2; i++) save(dead[i], "", 0), save(others[i], "", 0);
    assert_int_equal(utime(dead[1], &(struct utimbuf){1000000000, 1000000000}), 0);
    output_file_sweep("living");
    assert_true(output_file_commit(&living, &error));
    assert_int_equal(unlink(others[0]) | unlink(others[1]), 0);
    assert_int_equal(count_hidden_files(), 0);
}

static void a_file_is_known_by_any_spelling(void **state) {
    (void)state;
    Error error;
    assert_true(folder_create("outer/inner/", &error));
    save("outer/one", "1", 1);
    save("outer/two", "22", 2);
    assert_true(would_overwrite("outer/inner/../one", "outer/one"));
    assert_false(would_overwrite("outer/two", "outer/one"));
    assert_false(folder_create("outer/one/inner", &error));
    assert_int_equal(utime("outer/two", &(struct utimbuf){1000000000, 1000000000}), 0);
    FileStatus status;
    assert_true(file_status("outer/two", &status) && status.kind == FILE_REGULAR && status.size == 2);
    assert_int_equal(status.modified, INT64_C(1000000000000000000));
}

static void a_scratch_file_is_large_and_vanishes(void **state) {
    (void)state;
    const off_t far = INT64_C(5) << 30;
    int file = scratch_file_open(".");
    char bytes[4] = "";
    assert_int_equal(pwrite(file, "a\n", 2, far), 2);
    assert_int_equal(pwrite(file, "xy", 2, (uint32_t)far), 2);
    assert_int_equal(pread(file, bytes, 3, far), 2);
    assert_string_equal(bytes, "a\n");
    close(file);
    assert_int_equal(count_hidden_files(), 0);
}

static void every_encoding_gives_the_same_text(void **state) {
    (void)state;
    static const Bytes files[] = {{"\xEF\xBB\xBF<a\xC3\xA9", 7},
                                  {"\xFF\xFE<\0a\0\xE9\0", 8},
                                  {"\xFE\xFF\0<\0a\0\xE9", 8},
                                  {"<\0a\0\xE9\0", 6},
                                  {"\0<\0a\0\xE9", 6}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        save("encoded", files[i].data, files[i].size);
        assert_text("encoded", "<a\xC3\xA9");
    }
    save("encoded", "\xFF\xFE<\0a", 5);
    assert_unreadable("encoded", 100, "UTF-16 text is cut short");
    save("encoded", "\xFF\xFE\x3D\xD8\xF0\xDE", 6);
    assert_text("encoded", "\xF0\x9F\x9B\xB0");
    save("encoded", "\xFF\xFE\x3D\xD8<\0a\0", 8);
    assert_unreadable("encoded", 100, "UTF-16 text is damaged at byte 2");
}

static void gzip_is_undone_within_the_limit(void **state) {
    (void)state;
    static const char text[] = "================================================================";
    gzFile packed = gzopen("packed", "wb");
    gzputs(packed, text);
    assert_int_equal(gzclose(packed), Z_OK);
    assert_text("packed", text);
    assert_unreadable("packed", strlen(text) - 1, "after decompression");
    assert_int_equal(truncate("packed", 20), 0);
    assert_unreadable("packed", 100, "cut short");
}

static void what_is_no_file_is_refused(void **state) {
    (void)state;
    assert_unreadable("absent", 100, "No such file");
    assert_unreadable(".", 1 << 20, "folder");
}

#ifndef _WIN32
static void a_failed_write_loses_nothing(void **state) {
    (void)state;
    static const char large[1 << 17];
    save("precious", "old", 3);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    Error error;
    bool saved = output_file_save("precious", large, sizeof large, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(saved);
    assert_string_equal(error.message, "precious: cannot write: File too large");
    assert_text("precious", "old");
    assert_int_equal(count_hidden_files(), 0);
}

static void devices_that_are_full_or_endless_are_named(void **state) {
    (void)state;
    Error error;
    assert_false(output_file_save("/dev/full", "x", 1, &error));
    assert_non_null(strstr(error.message, "the disk is full"));
    assert_unreadable("/dev/zero", 1 << 20, "limit of 1 MiB");
}

static void links_and_modes_survive(void **state) {
    (void)state;
    save("target", "old", 3);
    assert_int_equal(chmod("target", 0600), 0);
    assert_int_equal(symlink("target", "link"), 0);
    save("link", "new", 3);
    assert_text("target", "new");
    struct stat status;
    assert_int_equal(stat("target", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_stands_until_the_commit),
        cmocka_unit_test(a_commit_replaces_the_old_file),
        cmocka_unit_test(two_writers_do_not_share_a_temporary_file),
        cmocka_unit_test(only_what_the_dead_left_is_swept),
        cmocka_unit_test(a_file_is_known_by_any_spelling),
        cmocka_unit_test(a_scratch_file_is_large_and_vanishes),
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(gzip_is_undone_within_the_limit),
        cmocka_unit_test(what_is_no_file_is_refused),
#ifndef _WIN32
        cmocka_unit_test(a_failed_write_loses_nothing),
        cmocka_unit_test(devices_that_are_full_or_endless_are_named),
        cmocka_unit_test(links_and_modes_survive),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
