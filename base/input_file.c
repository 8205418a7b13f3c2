#include "base/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"

enum { READ_STEP = 1 << 16 };

const char *input_file_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool refuse_size(size_t limit, bool compressed, Error *error) {
    return FAIL(error, ERROR_INPUT, "larger than the limit of %.6g MiB%s", (double)limit / (1 << 20),
                compressed ? " after decompression" : "");
}

static bool check_ending(gzFile stream, Error *error) {
    int cause = errno, status = Z_OK;
    gzerror(stream, &status);
    switch (status) {
    case Z_OK: return true;
    case Z_ERRNO: return FAIL(error, ERROR_SYSTEM, "cannot read: %s", strerror(cause));
    case Z_MEM_ERROR: return FAIL(error, ERROR_SYSTEM, "out of memory");
    case Z_BUF_ERROR: return FAIL(error, ERROR_INPUT, "the gzip data is cut short; get the file again");
    default: return FAIL(error, ERROR_INPUT, "the gzip data is damaged; get the file again");
    }
}

// zlib passes through what is not gzip.
static bool read_stream(gzFile stream, size_t limit, Bytes *bytes, Error *error) {
    size_t capacity = 0;
    for (;;) {
        char *data = reserve(bytes->data, &capacity, bytes->size + READ_STEP + 1, 1, error);
        if (!data) return false;
        bytes->data = data;
        int count = gzread(stream, data + bytes->size, READ_STEP);
        if (count <= 0) break;
        bytes->size += (size_t)count;
        if (bytes->size > limit) return refuse_size(limit, !gzdirect(stream), error);
    }
    bytes->data[bytes->size] = '\0';
    return check_ending(stream, error);
}

// Closes the descriptor.
static bool read_descriptor(int descriptor, size_t limit, Bytes *bytes, Error *error) {
    struct stat status = {0};
    fstat(descriptor, &status);
    gzFile stream = gzdopen(descriptor, "rb");
    if (!stream) {
        close(descriptor);
        return FAIL(error, ERROR_SYSTEM, "out of memory");
    }
    bool done;
    if (S_ISDIR(status.st_mode))
        done = FAIL(error, ERROR_INPUT, "this is a folder, not a file");
    else if ((uintmax_t)status.st_size > limit)
        done = refuse_size(limit, false, error);
    else
        done = read_stream(stream, limit, bytes, error);
    gzclose(stream);
    return done;
}

static bool abandon(Bytes *bytes, const char *path, Error *error) {
    free(bytes->data);
    *bytes = (Bytes){0};
    return FAIL_IN(error, "%s", input_file_name(path));
}

bool input_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) {
    *bytes = (Bytes){0};
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, ERROR_SYSTEM, "cannot open: %s", strerror(errno));
        return abandon(bytes, path, error);
    }
    return read_descriptor(descriptor, limit, bytes, error) || abandon(bytes, path, error);
}

bool input_file_read_text(const char *path, size_t limit, Bytes *text, Error *error) {
    if (!input_file_read(path, limit, text, error)) return false;
    return bytes_to_text(text, error) || abandon(text, path, error);
}

bool bytes_copy(Bytes *copy, const void *data, size_t size, Error *error) {
    *copy = (Bytes){allocate(size + 1, 1, error), size};
    if (copy->data && size) memcpy(copy->data, data, size);
    return copy->data != NULL;
}

// Every text that we read starts in ASCII, so without a mark the zero bytes tell the order.
static const char *utf16_flavour(const Bytes *bytes) {
    const unsigned char *start = (const unsigned char *)bytes->data;
    if (bytes->size < 4) return NULL;
    if ((start[0] == 0xFF && start[1] == 0xFE) || (start[0] && !start[1] && start[2] && !start[3]))
        return "UTF-16LE";
    if ((start[0] == 0xFE && start[1] == 0xFF) || (!start[0] && start[1] && !start[2] && start[3]))
        return "UTF-16BE";
    return NULL;
}

static bool convert(iconv_t converter, Bytes *bytes, Error *error) {
    size_t unread = bytes->size, room = bytes->size / 2 * 3;
    char *text = allocate(room + 1, 1, error);
    if (!text) return false;
    char *from = bytes->data, *to = text;
    if (iconv(converter, &from, &unread, &to, &room) == (size_t)-1) {
        free(text);
        return FAIL(error, ERROR_INPUT, "the UTF-16 text is %s at byte %zu",
                    unread < 4 ? "cut short" : "damaged", bytes->size - unread);
    }
    free(bytes->data);
    *bytes = (Bytes){text, (size_t)(to - text)};
    return true;
}

bool bytes_to_text(Bytes *bytes, Error *error) {
    const char *flavour = utf16_flavour(bytes);
    if (flavour) {
        iconv_t converter = iconv_open("UTF-8", flavour);
        if ((intptr_t)converter == -1)
            return FAIL(error, ERROR_SYSTEM, "this system cannot convert UTF-16; save the file as UTF-8");
        bool converted = convert(converter, bytes, error);
        iconv_close(converter);
        if (!converted) return false;
    }
    static const char mark[] = "\xEF\xBB\xBF";
    if (strncmp(bytes->data, mark, strlen(mark)) == 0) {
        bytes->size -= strlen(mark);
        memmove(bytes->data, bytes->data + strlen(mark), bytes->size + 1);
    }
    return true;
}
