#include "client/science/folded.h"

#include <string.h>

Folded fold_first_level(const double *power, Fold fold, double *sums) {
    uint32_t width = fold_width(fold);
    memcpy(sums, power, width * sizeof *sums);
    for (uint32_t term = 1; term < fold.terms; term++) {
        const double *shifted = power + fold_offset(fold, term);
        for (uint32_t i = 0; i < width; i++) sums[i] += shifted[i];
    }
    return (Folded){sums, width, fold.terms, (double)fold.span / (fold.terms - 1)};
}

Folded fold_next_level(Folded folded) {
    const double *second_half = folded.sums + (folded.width + 1) / 2;
    for (uint32_t i = 0; i < folded.width / 2; i++) folded.sums[i] += second_half[i];
    return (Folded){folded.sums, folded.width / 2, 2 * folded.adds, folded.period / 2};
}
