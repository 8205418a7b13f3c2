#include "boinc/log.h"

#include <stdarg.h>
#include <unistd.h>

#include "base/file_identity.h"
#include "base/text.h"

#define LOG_NAME "stderr.txt"

Log log_open(void) {
    return (Log){is_open_as(LOG_NAME, STDERR_FILENO) ? NULL : fopen(LOG_NAME, "ae")};
}

static void put_line(FILE *stream, const char *line) {
    fprintf(stream, "%s\n", line);
    fflush(stream);
}

void log_line(Log log, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_sanitize(line);
    put_line(stderr, line);
    if (log.copy) put_line(log.copy, line);
}
