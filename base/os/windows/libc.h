// What the code uses of POSIX and GNU, where Windows' C library lacks it or means something else by it.
// The build puts this header before every C file. Paths are UTF-8 by way of manifest.xml.
#pragma once

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define O_CLOEXEC O_NOINHERIT
#define EDQUOT 1001 // never reported
#undef PATH_MAX
#define PATH_MAX 4096 // Windows' own counts characters, not bytes
#define M_PIl 3.141592653589793238462643383279502884L
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Files are binary, "x" is obeyed, a rename replaces, and NUL is no terminal.
#define open windows_open
#define fopen windows_fopen
#define rename windows_rename
#define isatty windows_isatty
#define mkdir(path, mode) mkdir(path)
#define fsync _commit
int open(const char *path, int flags, ...);
FILE *fopen(const char *path, const char *mode);
int rename(const char *from, const char *to);
int isatty(int descriptor);
ssize_t pread(int descriptor, void *bytes, size_t size, off_t place);
ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t place);

// Windows' free cannot release aligned memory.
#define free windows_free
void *aligned_alloc(size_t alignment, size_t size);
void free(void *memory);

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
char *strcasestr(const char *text, const char *wanted);
char *strndup(const char *text, size_t most);
char *strsep(char **rest, const char *separators);
void qsort_r(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context);
double erand48(unsigned short state[3]);
int setenv(const char *name, const char *value, int overwrite);

// Windows' own know only the years 1970 to 3000.
#define gmtime_r windows_gmtime_r
struct tm *gmtime_r(const time_t *seconds, struct tm *parts);
time_t timegm(struct tm *parts);

// A locale is asked for only to have names in UTF-8, which the manifest sees to.
typedef void *locale_t;
#define newlocale(categories, name, base) NULL
#define freelocale(locale) (void)(locale)
static inline locale_t uselocale(locale_t locale) {
    return locale;
}

#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
