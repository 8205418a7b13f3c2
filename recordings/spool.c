#include "recordings/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "dsp/channeliser.h"

enum { BLOCK = 4 * HOP };

// The file is a ring of rows, each with one block of every subband.
struct Spool {
    const char *folder;
    int file;
    size_t subband_count, rows;
    uint32_t bits_per_sample;
    uint64_t stored;
    uint32_t waiting; // samples of each subband in `blocks`
    Sample blocks[][BLOCK];
};

static bool failed(const Spool *spool, Error *error) {
    return FAIL(error, ERROR_SYSTEM, "%s: cannot keep a scratch file there: %s", spool->folder,
                strerror(errno ? errno : ENOSPC));
}

static bool open_scratch(Spool *spool, Error *error) {
    char *path =
        allocate_text(error, "%s%s.starsift-spool-XXXXXX", spool->folder, folder_separator(spool->folder));
    if (!path) return false;
    spool->file = mkstemp(path);
    bool ok = (spool->file >= 0 && unlink(path) == 0) || failed(spool, error);
    free(path);
    return ok;
}

Spool *spool_create(const char *folder, size_t subband_count, uint32_t bits, uint32_t kept, Error *error) {
    Spool *spool = allocate(1, sizeof *spool + subband_count * sizeof *spool->blocks, error);
    if (!spool) return NULL;
    spool->folder = folder;
    spool->file = -1;
    spool->subband_count = subband_count;
    spool->rows = kept / BLOCK + 2;
    spool->bits_per_sample = 2 * bits;
    if (open_scratch(spool, error)) return spool;
    spool_destroy(spool);
    return NULL;
}

void spool_destroy(Spool *spool) {
    if (spool && spool->file >= 0) close(spool->file);
    free(spool);
}

static size_t bytes_of(const Spool *spool, uint64_t samples) {
    return samples * spool->bits_per_sample / 8;
}

static off_t place_of(const Spool *spool, size_t subband, uint64_t sample) {
    uint64_t row = sample / BLOCK % spool->rows;
    return (off_t)bytes_of(spool, (row * spool->subband_count + subband) * BLOCK + sample % BLOCK);
}

static bool store_block(Spool *spool, size_t subband, uint32_t length, Error *error) {
    Workunit block = {.header = {.sample_count = length, .bits_per_sample = spool->bits_per_sample}};
    if (!workunit_pack(&block, spool->blocks[subband], error)) return false;
    errno = 0;
    ssize_t written =
        pwrite(spool->file, block.payload, bytes_of(spool, length), place_of(spool, subband, spool->stored));
    bool ok = written == (ssize_t)bytes_of(spool, length) || failed(spool, error);
    workunit_free(&block);
    return ok;
}

bool spool_finish(Spool *spool, Error *error) {
    for (size_t subband = 0; spool->waiting > 0 && subband < spool->subband_count; subband++)
        if (!store_block(spool, subband, spool->waiting, error)) return false;
    spool->stored += spool->waiting;
    spool->waiting = 0;
    return true;
}

bool spool_add(Spool *spool, size_t subband, const Sample *hop, Error *error) {
    memcpy(&spool->blocks[subband][spool->waiting], hop, HOP * sizeof *hop);
    if (subband + 1 == spool->subband_count) spool->waiting += HOP;
    return spool->waiting < BLOCK || spool_finish(spool, error);
}

uint64_t spool_length(const Spool *spool) {
    return spool->stored;
}

bool spool_fetch(const Spool *spool, size_t subband, uint64_t start, Workunit *workunit, Error *error) {
    workunit->payload = allocate(payload_size(&workunit->header), 1, error);
    if (!workunit->payload) return false;
    for (uint64_t at = start, end = start + workunit->header.sample_count; at < end;
         at += BLOCK - at % BLOCK) {
        size_t size = bytes_of(spool, MIN(BLOCK - at % BLOCK, end - at));
        uint8_t *bytes = workunit->payload + bytes_of(spool, at - start);
        if (pread(spool->file, bytes, size, place_of(spool, subband, at)) != (ssize_t)size)
            return failed(spool, error);
    }
    return true;
}
