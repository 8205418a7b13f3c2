#include "recordings/byte_stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK_SIZE = 1 << 16 };

static bool archive_failed(struct archive *archive, Error *error) {
    const char *cause = archive_error_string(archive);
    return FAIL(error, ERROR_INPUT, "cannot read the archive (%s): fetch it again",
                cause ? cause : "cut short");
}

static bool file_failed(Error *error) {
    return FAIL(error, ERROR_SYSTEM, "cannot read: %s", strerror(errno));
}

static bool open_archive(ByteStream *stream, const char *path, Error *error) {
    struct archive *archive = stream->archive = archive_read_new();
    if (!archive) return FAIL(error, ERROR_SYSTEM, "out of memory");
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    return archive_read_open_filename(archive, path, BLOCK_SIZE) == ARCHIVE_OK ||
           archive_failed(archive, error);
}

// libarchive puts names into the locale's encoding, and the C locale has no accents.
static int next_member(struct archive *archive, struct archive_entry **entry, const char **name) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), usual = uselocale(utf8);
    int status = archive_read_next_header(archive, entry);
    *name = status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(*entry) : NULL;
    uselocale(usual);
    if (utf8) freelocale(utf8);
    return status;
}

// Stops at the member for which `visit` returns false, ready to read it.
static bool walk_archive(struct archive *archive, MemberVisitor *visit, void *context, Error *error) {
    for (;;) {
        struct archive_entry *entry;
        const char *name;
        int status = next_member(archive, &entry, &name);
        if (status == ARCHIVE_EOF) return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return archive_failed(archive, error);
        if (!name || archive_entry_filetype(entry) != AE_IFREG || archive_entry_size(entry) < 0) continue;
        if (!visit(context, name, (uint64_t)archive_entry_size(entry))) return true;
    }
}

bool archive_visit_members(const char *path, MemberVisitor *visit, void *context, Error *error) {
    ByteStream stream = {0};
    bool ok = open_archive(&stream, path, error) && walk_archive(stream.archive, visit, context, error);
    byte_stream_close(&stream);
    return ok;
}

// libarchive does not look at gzip's checksum. A file that is not gzip passes.
static bool check_gzip(const char *path, Error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file) return file_failed(error);
    char bytes[BLOCK_SIZE];
    while (!gzdirect(file) && gzread(file, bytes, sizeof bytes) > 0) continue;
    int status;
    gzerror(file, &status);
    gzclose(file);
    return status == Z_OK ||
           FAIL(error, ERROR_INPUT, "the archive is %s: fetch it again",
                status == Z_BUF_ERROR ? "cut short" : "damaged, and fails its gzip checksum");
}

typedef struct {
    struct archive *archive;
    bool is_sound;
} Check;

// A member's checksum is looked at only when it has been read to its end.
static bool read_through(void *context, const char *name, uint64_t size) {
    Check *check = context;
    (void)name, (void)size;
    char bytes[BLOCK_SIZE];
    la_ssize_t got;
    while ((got = archive_read_data(check->archive, bytes, sizeof bytes)) > 0) continue;
    return check->is_sound = got == 0;
}

bool archive_check(const char *path, Error *error) {
    ByteStream stream = {0};
    bool ok = check_gzip(path, error) && open_archive(&stream, path, error);
    Check check = {stream.archive, true};
    if (ok && archive_filter_code(stream.archive, 0) != ARCHIVE_FILTER_GZIP)
        ok = walk_archive(stream.archive, read_through, &check, error) &&
             (check.is_sound ||
              FAIL(error, ERROR_INPUT, "the archive is damaged, and fails its checksum: fetch it again"));
    byte_stream_close(&stream);
    return ok;
}

// Sets the wanted name to NULL on finding it.
static bool is_another_member(void *context, const char *name, uint64_t size) {
    const char **wanted = context;
    (void)size;
    if (strcmp(name, *wanted) == 0) *wanted = NULL;
    return *wanted != NULL;
}

static bool open_member(ByteStream *stream, const char *path, const char *member, Error *error) {
    return open_archive(stream, path, error) &&
           walk_archive(stream->archive, is_another_member, &member, error) &&
           (!member || FAIL(error, ERROR_INPUT, "the archive holds no %s", member));
}

bool byte_stream_open(ByteStream *stream, const char *path, const char *member, Error *error) {
    *stream = (ByteStream){0};
    if (!member) {
        stream->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
        return stream->file || file_failed(error);
    }
    if (open_member(stream, path, member, error)) return true;
    byte_stream_close(stream);
    return false;
}

void byte_stream_close(ByteStream *stream) {
    if (stream->file && stream->file != stdin) fclose(stream->file);
    if (stream->archive) archive_read_free(stream->archive);
    *stream = (ByteStream){0};
}

static bool read_member(struct archive *archive, char *bytes, size_t size, size_t *got, Error *error) {
    for (*got = 0; *got < size;) {
        la_ssize_t more = archive_read_data(archive, bytes + *got, size - *got);
        if (more < 0) return archive_failed(archive, error);
        if (more == 0) break;
        *got += (size_t)more;
    }
    return true;
}

bool byte_stream_read(ByteStream *stream, void *bytes, size_t size, size_t *got, Error *error) {
    if (stream->archive) {
        if (!read_member(stream->archive, bytes, size, got, error)) return false;
    } else {
        *got = fread(bytes, 1, size, stream->file);
        if (ferror(stream->file)) return file_failed(error);
    }
    stream->position += *got;
    return true;
}

bool byte_stream_move_to(ByteStream *stream, uint64_t position, Error *error) {
    char unwanted[BLOCK_SIZE];
    if (stream->file && (position < stream->position || position > stream->position + BUFSIZ)) {
        stream->position = position;
        return fseeko(stream->file, (off_t)position, SEEK_SET) == 0 || file_failed(error);
    }
    for (size_t got = 1; got > 0 && stream->position < position;) {
        uint64_t left = position - stream->position;
        if (!byte_stream_read(stream, unwanted, left < sizeof unwanted ? left : sizeof unwanted, &got, error))
            return false;
    }
    return true;
}

bool byte_stream_read_at(ByteStream *stream, uint64_t position, void *bytes, size_t size, Error *error) {
    size_t got;
    memset(bytes, 0, size);
    return byte_stream_move_to(stream, position, error) && byte_stream_read(stream, bytes, size, &got, error);
}
