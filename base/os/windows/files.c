#include "base/os/files.h"

#include <windows.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/os/windows/libc.h"

enum { RENAME_TRIES = 20, RENAME_PAUSE_MILLISECONDS = 50 };

static const int64_t TICKS_FROM_1601_TO_1970 = INT64_C(116444736000000000);

// Sets errno after a call to the system, and returns -1.
static int failure(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_INVALID_DRIVE: errno = ENOENT; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT: errno = EACCES; break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: errno = ENOSPC; break;
    case ERROR_INVALID_NAME: errno = EINVAL; break;
    case ERROR_FILENAME_EXCED_RANGE: errno = ENAMETOOLONG; break;
    default: errno = EIO;
    }
    return -1;
}

static HANDLE handle_of(int descriptor) {
    return (HANDLE)_get_osfhandle(descriptor); // NOLINT(performance-no-int-to-ptr)
}

static uint64_t joined(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

int open(const char *path, int flags, ...) {
    return _open(path, flags | O_BINARY, S_IREAD | S_IWRITE);
}

FILE *fopen(const char *path, const char *mode) {
    bool reads = *mode == 'r', both_ways = strchr(mode, '+') != NULL;
    int flags = O_CLOEXEC | (both_ways ? O_RDWR : reads ? O_RDONLY : O_WRONLY);
    if (!reads) flags |= O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC) | (strchr(mode, 'x') ? O_EXCL : 0);
    int descriptor = open(path, flags);
    return descriptor < 0 ? NULL : fdopen(descriptor, (char[]){*mode, 'b', both_ways ? '+' : '\0', '\0'});
}

// Nobody may have either file open, and virus scanners look at each new one for a moment.
int rename(const char *from, const char *to) {
    for (int tries = 1; !MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH); tries++) {
        failure();
        if (errno != EACCES || tries == RENAME_TRIES) return -1;
        Sleep(RENAME_PAUSE_MILLISECONDS);
    }
    return 0;
}

// Only a console that obeys escape codes counts, and it is asked to.
int isatty(int descriptor) {
    DWORD mode;
    HANDLE console = handle_of(descriptor);
    return GetConsoleMode(console, &mode) &&
           (descriptor == STDIN_FILENO || SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING));
}

static OVERLAPPED at(off_t place) {
    return (OVERLAPPED){.Offset = (DWORD)place, .OffsetHigh = (DWORD)(place >> 32)};
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t place) {
    DWORD count = 0;
    OVERLAPPED from = at(place);
    bool done = ReadFile(handle_of(descriptor), bytes, (DWORD)MIN(size, INT_MAX), &count, &from);
    return done || GetLastError() == ERROR_HANDLE_EOF ? (ssize_t)count : failure();
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t place) {
    DWORD count = 0;
    OVERLAPPED to = at(place);
    bool done = WriteFile(handle_of(descriptor), bytes, (DWORD)MIN(size, INT_MAX), &count, &to);
    return done ? (ssize_t)count : failure();
}

static bool handle_status(HANDLE file, FileStatus *status) {
    DWORD type = GetFileType(file);
    BY_HANDLE_FILE_INFORMATION found;
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
        // Devices have no number. Handles tell the standard ones apart.
        *status = (FileStatus){.kind = FILE_DEVICE_OR_PIPE, .device = UINT64_MAX, .inode = (uintptr_t)file};
        return true;
    }
    if (!GetFileInformationByHandle(file, &found)) return failure() == 0;
    uint64_t ticks = joined(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime);
    *status = (FileStatus){found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
                           joined(found.nFileSizeHigh, found.nFileSizeLow), found.dwVolumeSerialNumber,
                           joined(found.nFileIndexHigh, found.nFileIndexLow),
                           (int64_t)((ticks - TICKS_FROM_1601_TO_1970) * 100)};
    return true;
}

// Opens a file or a folder only to ask about it.
static HANDLE look_at(const char *path) {
    return CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

bool file_status(const char *path, FileStatus *status) {
    HANDLE file = look_at(path);
    if (file == INVALID_HANDLE_VALUE) return failure() == 0; // NOLINT(performance-no-int-to-ptr)
    bool known = handle_status(file, status);
    CloseHandle(file);
    return known;
}

bool descriptor_status(int descriptor, FileStatus *status) {
    return handle_status(handle_of(descriptor), status);
}

// Only a link to a file that exists can be followed.
char *path_follow_links(const char *path) {
    DWORD attributes = GetFileAttributesA(path);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return strdup(path);
    char target[PATH_MAX];
    HANDLE file = look_at(path);
    DWORD length = GetFinalPathNameByHandleA(file, target, sizeof target, 0);
    CloseHandle(file);
    return strdup(length > 0 && length < sizeof target ? target : path);
}

// Files take their permissions from their folder.
void descriptor_copy_permissions(int descriptor, const char *path) {
    (void)descriptor, (void)path;
}

int scratch_file_open(const char *folder) {
    for (unsigned attempt = 0;; attempt++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s.starsift-scratch-%d-%u", folder, folder_separator(folder), getpid(),
                 attempt);
        int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_TEMPORARY | O_CLOEXEC);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

char *user_cache_folder(Error *error) {
    const char *caches = getenv("LOCALAPPDATA");
    if (caches && *caches) return allocate_text(error, "%s\\starsift", caches);
    error_set(error, ERROR_SYSTEM, "there is no folder for caches, as LOCALAPPDATA is not set");
    return NULL;
}

// A character at a time, since the system does not say where a fault is.
size_t utf16_to_utf8(const char *utf16, size_t size, bool big_endian, char *utf8, size_t *length) {
    const unsigned char *bytes = (const unsigned char *)utf16;
    size_t done = 0;
    for (*length = 0; size - done >= 2;) {
        WCHAR units[2];
        int count = size - done >= 4 && (bytes[done + !big_endian] & 0xFC) == 0xD8 ? 2 : 1;
        for (int i = 0; i < count; i++)
            units[i] = (WCHAR)(bytes[done + 2 * i + big_endian] | bytes[done + 2 * i + !big_endian] << 8);
        int made = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, utf8 + *length, 3 * count,
                                       NULL, NULL);
        if (!made) break;
        *length += (size_t)made;
        done += 2 * (size_t)count;
    }
    return done;
}
