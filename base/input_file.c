#include "base/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/os/files.h"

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

static bool read_file(const char *path, size_t limit, Bytes *bytes, Error *error) {
    bool standard = strcmp(path, "-") == 0;
    FileStatus status;
    if (standard ? descriptor_status(STDIN_FILENO, &status) : file_status(path, &status)) {
        if (status.kind == FILE_FOLDER) return FAIL(error, ERROR_INPUT, "this is a folder, not a file");
        if (status.size > limit) return refuse_size(limit, false, error);
    }
    int descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return FAIL(error, ERROR_SYSTEM, "cannot open: %s", strerror(errno));
    gzFile stream = gzdopen(descriptor, "rb");
    if (!stream) {
        close(descriptor);
        return FAIL(error, ERROR_SYSTEM, "out of memory");
    }
    bool done = read_stream(stream, limit, bytes, error);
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
    return read_file(path, limit, bytes, error) || abandon(bytes, path, error);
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
static bool is_utf16(const Bytes *bytes, bool big_endian) {
    const unsigned char *start = (const unsigned char *)bytes->data;
    if (bytes->size < 4) return false;
    const unsigned char *low = start + big_endian, *high = start + !big_endian;
    return (low[0] == 0xFF && high[0] == 0xFE) || (low[0] && !high[0] && low[2] && !high[2]);
}

static bool convert(Bytes *bytes, bool big_endian, Error *error) {
    Bytes text = {allocate(bytes->size / 2 * 3 + 1, 1, error), 0};
    if (!text.data) return false;
    size_t sound = utf16_to_utf8(bytes->data, bytes->size, big_endian, text.data, &text.size);
    if (sound < bytes->size) {
        free(text.data);
        return FAIL(error, ERROR_INPUT, "the UTF-16 text is %s at byte %zu",
                    bytes->size - sound < 4 ? "cut short" : "damaged", sound);
    }
    free(bytes->data);
    *bytes = text;
    return true;
}

bool bytes_to_text(Bytes *bytes, Error *error) {
    bool big_endian = is_utf16(bytes, true);
    if ((big_endian || is_utf16(bytes, false)) && !convert(bytes, big_endian, error)) return false;
    static const char mark[] = "\xEF\xBB\xBF";
    if (strncmp(bytes->data, mark, strlen(mark)) == 0) {
        bytes->size -= strlen(mark);
        memmove(bytes->data, bytes->data + strlen(mark), bytes->size + 1);
    }
    return true;
}
