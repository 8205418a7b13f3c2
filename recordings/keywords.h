// A header of keys and values in text, as GUPPI RAW and DADA have.
#pragma once

#include "recordings/readers.h"

#define MODIFIED_JULIAN_ZERO 2400000.5

typedef struct {
    char key[24], value[72];
} Keyword;

// All zeros is empty. Release `items` with free().
typedef struct {
    Keyword *items;
    size_t count, capacity;
} Keywords;

// Both lose the spaces around them.
bool keywords_add(Keywords *header, const char *key, size_t key_length, const char *value,
                  size_t value_length, Error *error);

// Empty if the key is absent, or its value is "unset".
const char *keyword_text(const Keywords *header, const char *key);
bool keyword_is(const Keywords *header, const char *key, const char *value);

// These leave their result alone if the key is absent. A count must then be within the limits already.
bool keyword_number(const Keywords *header, const char *key, double *number, Error *error);
bool keyword_count(const Keywords *header, const char *key, uint64_t least, uint64_t most, uint64_t *count,
                   Error *error);

// Refuses a later header of one recording that has changed this key.
bool keywords_agree(const Keywords *first, const Keywords *later, const char *key, Error *error);

typedef struct {
    const char *target, *telescope, *ra, *dec; // the last two are written with colons
} ObservationKeys;

void keywords_observe(const Keywords *header, ObservationKeys keys, Recording *recording);
