#include "validator/upload_name.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/folder.h"

// Drops `mark` and the digits after it from the end.
static bool drop_number(const char *name, size_t *length, const char *mark) {
    size_t digits_at = *length, mark_length = strlen(mark);
    while (digits_at > 0 && isdigit((unsigned char)name[digits_at - 1])) digits_at--;
    if (digits_at == *length || digits_at <= mark_length) return false;
    *length = digits_at - mark_length;
    return strncmp(name + *length, mark, mark_length) == 0;
}

bool workunit_name_of_upload(const char *path, char name[NAME_MAX + 1]) {
    const char *file = path_name(path);
    size_t length = strlen(file);
    if (!drop_number(file, &length, "_") || !drop_number(file, &length, "_r") ||
        !drop_number(file, &length, "_"))
        return false;
    snprintf(name, NAME_MAX + 1, "%.*s", (int)length, file);
    return true;
}
