#include "boinc/log.h"

#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define LOG_NAME "stderr.txt"

static bool is_standard_error(const char *path) {
    struct stat file, stream;
    return stat(path, &file) == 0 && fstat(STDERR_FILENO, &stream) == 0 && file.st_dev == stream.st_dev &&
           file.st_ino == stream.st_ino;
}

Log log_open(void) {
    return (Log){is_standard_error(LOG_NAME) ? NULL : fopen(LOG_NAME, "ae")};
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
