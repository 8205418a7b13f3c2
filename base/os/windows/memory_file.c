// Windows has no streams in memory. This one is a pipe with a thread at its far end, so it needs no folder
// that may be written to.
#include "base/memory_file.h"

#include <pthread.h>

#include "base/memory.h"

enum { PIPE_BYTES = 1 << 16 };

struct Gatherer {
    pthread_t thread;
    int source;
    bool whole;
};

// After running out of memory it still reads on, or the writer would wait for ever.
static void *gather(void *context) {
    MemoryFile *file = context;
    struct Gatherer *gatherer = file->gatherer;
    char piece[PIPE_BYTES];
    size_t capacity = 0;
    int count;
    do {
        count = read(gatherer->source, piece, sizeof piece);
        char *data =
            count < 0 ? NULL : reserve(file->data, &capacity, file->size + count + 1, 1, &(Error){0});
        gatherer->whole &= data != NULL;
        if (!data) continue;
        file->data = data;
        memcpy(data + file->size, piece, count);
        file->size += count;
        data[file->size] = '\0';
    } while (count > 0);
    return NULL;
}

static bool start(MemoryFile *file) {
    int ends[2];
    if (_pipe(ends, PIPE_BYTES, O_BINARY | O_NOINHERIT) != 0) return false;
    *file->gatherer = (struct Gatherer){.source = ends[0], .whole = true};
    file->stream = fdopen(ends[1], "wb");
    if (file->stream && pthread_create(&file->gatherer->thread, NULL, gather, file) == 0) return true;
    close(ends[0]);
    (void)(file->stream ? fclose(file->stream) : close(ends[1]));
    return false;
}

bool memory_file_open(MemoryFile *file, Error *error) {
    *file = (MemoryFile){.gatherer = malloc(sizeof *file->gatherer)};
    if (file->gatherer && start(file)) return true;
    free(file->gatherer);
    *file = (MemoryFile){0};
    return FAIL(error, ERROR_SYSTEM, "out of memory");
}

bool memory_file_close(MemoryFile *file, Error *error) {
    bool whole = !ferror(file->stream);
    whole &= fclose(file->stream) == 0;
    pthread_join(file->gatherer->thread, NULL);
    whole &= file->gatherer->whole;
    close(file->gatherer->source);
    free(file->gatherer);
    if (whole) return true;
    free(file->data);
    *file = (MemoryFile){0};
    return FAIL(error, ERROR_SYSTEM, "out of memory");
}
