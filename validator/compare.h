// Whether two results agree.
#pragma once

#include "validator/claim.h"
#include "validator/result_file.h"
#include "validator/rules.h"

typedef enum { DIFFERENT, WEAKLY_SIMILAR, STRONGLY_SIMILAR } Similarity;

// A claim with no match in the other result.
typedef struct {
    Claim claim;
    Claim nearest; // its signal is NULL if the other result has none of this kind
    Gap gap;
} Miss;

typedef struct {
    size_t claimed, matched;
} Tally;

// One result, as held against the other.
typedef struct {
    Tally reported[SIGNAL_KINDS], bests, all;
    Miss *misses;
    size_t miss_count;
} Side;

typedef struct {
    Similarity similarity;
    bool comparable; // if not, they are DIFFERENT, `obstacle` says why, and the rest is 0
    Error obstacle;
    Side sides[2];
    Gap worst; // of the matched; its rule is NULL if nothing matched
} Comparison;

// Exchanging the results only exchanges the sides. The comparison points into the results; free it even
// after a failure.
bool compare_results(const ResultFile *a, const ResultFile *b, Comparison *comparison, Error *error);
void comparison_free(Comparison *comparison);

const char *similarity_name(Similarity similarity);
