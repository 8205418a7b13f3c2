#include "recordings/spool.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/os/files.h"

static bool failed(const Spool *spool, Error *error) {
    return FAIL(error, ERROR_SYSTEM, "%s: cannot keep a scratch file there: %s", spool->folder,
                strerror(errno ? errno : ENOSPC));
}

bool spool_open(Spool *spool, const char *folder, size_t hop_size, size_t hops_kept, Error *error) {
    *spool = (Spool){folder, scratch_file_open(folder), hop_size, hops_kept};
    return spool->file >= 0 || failed(spool, error);
}

void spool_close(Spool *spool) {
    if (spool->folder && spool->file >= 0) close(spool->file);
    *spool = (Spool){0};
}

// Reads into `into`, or if that is NULL writes `from`.
static bool transfer(const Spool *spool, size_t subband, uint64_t first_hop, size_t hops, uint8_t *into,
                     const uint8_t *from, Error *error) {
    for (size_t done = 0, run; done < hops; done += run) {
        size_t place = (first_hop + done) % spool->hops_kept, skipped = done * spool->hop_size;
        run = MIN(hops - done, spool->hops_kept - place);
        size_t size = run * spool->hop_size;
        off_t offset = (off_t)(((uint64_t)subband * spool->hops_kept + place) * spool->hop_size);
        errno = 0;
        ssize_t moved = into ? pread(spool->file, into + skipped, size, offset)
                             : pwrite(spool->file, from + skipped, size, offset);
        if (moved != (ssize_t)size) return failed(spool, error);
    }
    return true;
}

bool spool_store(const Spool *spool, size_t subband, uint64_t first_hop, size_t hops, const uint8_t *bytes,
                 Error *error) {
    return transfer(spool, subband, first_hop, hops, NULL, bytes, error);
}

bool spool_fetch(const Spool *spool, size_t subband, uint64_t first_hop, size_t hops, uint8_t *bytes,
                 Error *error) {
    return transfer(spool, subband, first_hop, hops, bytes, NULL, error);
}
