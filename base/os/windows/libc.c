// All of libc.h but its file calls, which are in files.c.
#include "base/os/windows/libc.h"

#include <search.h>
#include <stdint.h>
#include <windows.h>

// Whole allocations of the system start on a multiple of this, and nothing from the heap starts one.
enum { GRANULE = 1 << 16 };

// A larger alignment than a granule is asked only for the sake of huge pages, which we cannot have here.
void *aligned_alloc(size_t alignment, size_t size) {
    (void)alignment;
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

#undef free
void windows_free(void *memory) {
    MEMORY_BASIC_INFORMATION region;
    if (memory && (uintptr_t)memory % GRANULE == 0 && VirtualQuery(memory, &region, sizeof region) &&
        region.AllocationBase == memory)
        VirtualFree(memory, 0, MEM_RELEASE);
    else
        free(memory);
}

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size) {
    for (const char *at = bytes; size >= wanted_size; at++, size--)
        if (!wanted_size || (*at == *(const char *)wanted && memcmp(at, wanted, wanted_size) == 0))
            return (void *)at;
    return NULL;
}

char *strcasestr(const char *text, const char *wanted) {
    for (size_t length = strlen(wanted); strncasecmp(text, wanted, length) != 0; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strsep(char **rest, const char *separators) {
    char *word = *rest, *end = word ? strpbrk(word, separators) : NULL;
    if (end) *end++ = '\0';
    *rest = end;
    return word;
}

typedef struct {
    int (*compare)(const void *, const void *, void *);
    void *context;
} Comparison;

static int compare_with_context(void *context, const void *first, const void *second) {
    const Comparison *comparison = context;
    return comparison->compare(first, second, comparison->context);
}

void qsort_r(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context) {
    qsort_s(items, count, size, compare_with_context, &(Comparison){compare, context});
}

// POSIX lays down the generator, so it draws the same numbers everywhere.
double erand48(unsigned short state[3]) {
    uint64_t bits = 0;
    memcpy(&bits, state, 6);
    bits = (bits * UINT64_C(0x5DEECE66D) + 11) % (UINT64_C(1) << 48);
    memcpy(state, &bits, 6);
    return (double)bits * 0x1p-48;
}

int setenv(const char *name, const char *value, int overwrite) {
    return (!overwrite && getenv(name)) || _putenv_s(name, value) == 0 ? 0 : -1;
}

// The system's calendar starts in 1601, but repeats every 400 years: so dates are moved 2000 years on.
enum { SHIFT_YEARS = 2000, TICKS = 10000000 };
static const int64_t SHIFT_SECONDS = INT64_C(5) * 146097 * 86400, FROM_1601_TO_1970 = INT64_C(11644473600);

struct tm *gmtime_r(const time_t *seconds, struct tm *parts) {
    uint64_t ticks = (uint64_t)(*seconds + FROM_1601_TO_1970 + SHIFT_SECONDS) * TICKS;
    SYSTEMTIME date;
    if (!FileTimeToSystemTime(&(FILETIME){(DWORD)ticks, (DWORD)(ticks >> 32)}, &date)) return NULL;
    *parts = (struct tm){.tm_year = date.wYear - SHIFT_YEARS - 1900,
                         .tm_mon = date.wMonth - 1,
                         .tm_mday = date.wDay,
                         .tm_wday = date.wDayOfWeek,
                         .tm_hour = date.wHour,
                         .tm_min = date.wMinute,
                         .tm_sec = date.wSecond};
    return parts;
}

time_t timegm(struct tm *parts) {
    int months = 12 * (parts->tm_year + 1900 + SHIFT_YEARS) + parts->tm_mon;
    FILETIME first;
    if (!SystemTimeToFileTime(&(SYSTEMTIME){.wYear = months / 12, .wMonth = months % 12 + 1, .wDay = 1},
                              &first))
        return -1;
    time_t seconds = (time_t)(((uint64_t)first.dwHighDateTime << 32 | first.dwLowDateTime) / TICKS);
    seconds +=
        ((parts->tm_mday - INT64_C(1)) * 24 + parts->tm_hour) * 3600 + parts->tm_min * 60 + parts->tm_sec;
    seconds -= FROM_1601_TO_1970 + SHIFT_SECONDS;
    gmtime_r(&seconds, parts);
    return seconds;
}
