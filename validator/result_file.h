// A result together with the header that it repeats.
#pragma once

#include "workunits/result.h"

typedef struct {
    Header header;
    Result result;
} ResultFile;

// Free the file even after a failure.
static inline bool result_file_read(const char *path, ResultFile *file, Error *error) {
    *file = (ResultFile){0};
    return result_read(path, &file->header, &file->result, error);
}

static inline void result_file_free(ResultFile *file) {
    header_free(&file->header);
    result_free(&file->result);
}
