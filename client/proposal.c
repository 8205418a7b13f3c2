#include "client/proposal.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool proposals_append(Proposals *list, const Proposal *items, size_t count, Error *error) {
    if (count == 0) return true;
    Proposal *grown = reserve(list->items, &list->capacity, list->count + count, sizeof *items, error);
    if (!grown) return false;
    memcpy(grown + list->count, items, count * sizeof *items);
    list->items = grown;
    list->count += count;
    return true;
}

void proposals_free(Proposals *list) {
    free(list->items);
    *list = (Proposals){0};
}

// A pair is searched in three rounds: by spectrum, by bin for Gaussians, and by bin and segment.
static uint32_t round_of(SignalKind kind) {
    return kind == SPIKE || kind == AUTOCORR ? 0 : kind == GAUSSIAN ? 1 : 2;
}

int place_compare(const Place *a, const Place *b) {
    if (a->pair != b->pair) return a->pair < b->pair ? -1 : 1;
    const uint32_t keys[][2] = {
        {round_of(a->kind), round_of(b->kind)},
        {a->row, b->row},
        {a->segment, b->segment},
        {a->kind == AUTOCORR || a->kind == PULSE, b->kind == AUTOCORR || b->kind == PULSE},
        {a->folds, b->folds},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}
