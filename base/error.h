// Errors travel up as values. A function that can fail returns false (or NULL) and fills an Error.
#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_INPUT,  // the bytes or the settings are at fault: trying again cannot help
    ERROR_SYSTEM, // a file, the disk or memory let us down: it may pass
    ERROR_DEVICE, // a GPU is absent, full or lost, or a screen's numbers are wrong
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[512]; // one line, free of control codes
} Error;

// To MinGW's GCC, "printf" means Microsoft's, which we do not use.
#if defined(__clang__) || defined(__CUDACC__)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define PRINTF_LIKE(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#endif

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

// Puts "context: " in front of the message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Puts "; advice" after the message.
void error_advise(Error *error, const char *format, ...) PRINTF_LIKE(2);

// For `return FAIL(...)`. They are macros so that analysers see the false.
#define FAIL(error, kind, ...) (error_set(error, kind, __VA_ARGS__), false)
#define FAIL_IN(error, ...) (error_prefix(error, __VA_ARGS__), false)
