// What `starsift inspect` says of one file. The first file of a listing also brings its heading.
#pragma once

#include "cli/records.h"
#include "workunits/result.h"

typedef struct {
    Records records;
    size_t files; // listed so far
    bool many;    // more than one was asked for
} Listing;

bool list_workunit(Listing *listing, const char *path, const Header *header, Error *error);
void list_result(Listing *listing, const char *path, const Header *header, const Result *result);
