// Reading and writing whole files, in the empty folder that the runner provides.
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/input_file.h"
#include "base/memory.h"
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

static void assert_no_temporary_file(void) {
    glob_t found;
    assert_int_equal(glob(".*.tmp", 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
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
    assert_no_temporary_file();
}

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
    assert_no_temporary_file();
}

static void a_full_disk_and_a_missing_folder_are_named(void **state) {
    (void)state;
    Error error;
    assert_false(output_file_save("/dev/full", "x", 1, &error));
    assert_non_null(strstr(error.message, "the disk is full"));
    assert_false(output_file_save("nowhere/file", "x", 1, &error));
    assert_non_null(strstr(error.message, "make its folder first"));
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
    assert_unreadable("/dev/zero", 1 << 20, "limit of 1 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_stands_until_the_commit),
        cmocka_unit_test(a_failed_write_loses_nothing),
        cmocka_unit_test(a_full_disk_and_a_missing_folder_are_named),
        cmocka_unit_test(links_and_modes_survive),
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(gzip_is_undone_within_the_limit),
        cmocka_unit_test(what_is_no_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
