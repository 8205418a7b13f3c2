#include "base/file_identity.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"

FileIdentity file_identity(const char *path, int standard) {
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(standard, &status) : stat(path, &status)) == 0)
        return (FileIdentity){status.st_dev, status.st_ino, ""};
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_name(path) - path), path);
    if (stat(folder, &status) == 0) return (FileIdentity){status.st_dev, status.st_ino, path_name(path)};
    return (FileIdentity){.name = path};
}

int file_identity_compare(FileIdentity a, FileIdentity b) {
    if (a.device != b.device) return a.device < b.device ? -1 : 1;
    if (a.inode != b.inode) return a.inode < b.inode ? -1 : 1;
    return strcmp(a.name, b.name);
}

bool is_open_as(const char *path, int descriptor) {
    return file_identity_compare(file_identity(path, descriptor), file_identity("-", descriptor)) == 0;
}

bool would_overwrite(const char *output, const char *input) {
    return strcmp(output, "-") != 0 && file_identity_compare(file_identity(output, STDOUT_FILENO),
                                                             file_identity(input, STDIN_FILENO)) == 0;
}
