// A workunit's waterfall in a few kilobytes, which can outlive its samples.
#pragma once

#include "workunits/workunit.h"

enum { THUMBNAIL_ROWS = 32, MOST_THUMBNAIL_COLUMNS = 512 };

// It covers the band that the workunit answers for, rising across, and the time that is searched, running
// down.
typedef struct {
    uint32_t columns;
    uint8_t levels[THUMBNAIL_ROWS * MOST_THUMBNAIL_COLUMNS];
} Thumbnail;

bool thumbnail_make(const Workunit *workunit, Thumbnail *thumbnail, Error *error);

// A level as a power, over the workunit's usual.
double thumbnail_power(uint8_t level);

// The thumbnail of NAME.sah is NAME.pgm beside it: a plain greyscale picture.
bool thumbnail_write(const Workunit *workunit, const char *result_path, Error *error);

// Where there is no such file, it has no columns.
bool thumbnail_read(const char *result_path, Thumbnail *thumbnail, Error *error);
