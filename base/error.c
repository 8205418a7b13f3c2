#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Messages quote file names and header text, which must not reach a terminal as control codes.
static void mask_control_codes(char *message) {
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        bool utf8_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        if (utf8_control) at[1] = '?';
        if (utf8_control || *at < ' ' || *at == 0x7F) *at = '?';
    }
}

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    mask_control_codes(error->message);
}

void error_prefix(Error *error, const char *format, ...) {
    char context[2 * sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);

    // A long path gives up its beginning, so that the cause is never the part that is cut.
    Error cause = *error;
    size_t used = strlen(cause.message) + sizeof "...: ";
    size_t room = used < sizeof cause.message ? sizeof cause.message - used : 0;
    size_t excess = strlen(context) > room ? strlen(context) - room : 0;
    error_set(error, cause.kind, "%s%s: %s", excess ? "..." : "", context + excess, cause.message);
}

void error_advise(Error *error, const char *format, ...) {
    char advice[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice, sizeof advice, format, arguments);
    va_end(arguments);
    Error cause = *error;
    error_set(error, cause.kind, "%s; %s", cause.message, advice);
}
