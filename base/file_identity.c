#include "base/file_identity.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os/files.h"

FileIdentity file_identity(const char *path, int standard) {
    FileStatus status;
    if (strcmp(path, "-") == 0 ? descriptor_status(standard, &status) : file_status(path, &status))
        return (FileIdentity){status.device, status.inode, ""};
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", path_folder_length(path), path);
    if (file_status(folder, &status)) return (FileIdentity){status.device, status.inode, path_name(path)};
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
