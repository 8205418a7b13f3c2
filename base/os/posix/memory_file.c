#include "base/memory_file.h"

#include <stdlib.h>

bool memory_file_open(MemoryFile *file, Error *error) {
    *file = (MemoryFile){0};
    file->stream = open_memstream(&file->data, &file->size);
    return file->stream || FAIL(error, ERROR_SYSTEM, "out of memory");
}

bool memory_file_close(MemoryFile *file, Error *error) {
    bool whole = !ferror(file->stream);
    if (fclose(file->stream) == 0 && whole && file->data) return true;
    free(file->data);
    *file = (MemoryFile){0};
    return FAIL(error, ERROR_SYSTEM, "out of memory");
}
