#include "tests/client/desk.h"

#include <stdlib.h>

#include "tests/unit.h"

static bool note(void *context, const Sighting *sighting) {
    Desk *desk = context;
    desk->seen[desk->count++] = *sighting;
    return desk->count < DESK_ROOM;
}

void desk_set_up(Desk *desk, SignalKind kind) {
    desk->header =
        (Header){.sample_rate = DESK_LENGTH, .ifft_len = 1, .base_hz = DESK_BASE_HZ, .center_hz = 1001.5};
    desk->prepared = (Prepared){.header = &desk->header, .sample_power = 1.0 / DESK_LENGTH};
    desk->at = (LengthPlan){.length = DESK_LENGTH, .fold_levels = 1};
    desk->site =
        (Site){&desk->prepared, &desk->header.settings, &desk->at, {.kind = kind, .row = 2}, 0, {note, desk}};
    desk->count = 0;
}

static Segment begin_segment(Desk *desk, const double *power, uint32_t length) {
    double sum = 0;
    for (uint32_t i = 0; i < length; i++) sum += power[i];
    desk->count = 0;
    return (Segment){power, 100, length, sum / length};
}

double desk_find_triplets(Desk *desk, const double *power, uint32_t length) {
    Segment segment = begin_segment(desk, power, length);
    uint32_t *scratch = calloc(length + 1, sizeof *scratch);
    assert_non_null(scratch);
    double value = find_triplets(&desk->site, &segment, scratch);
    free(scratch);
    return value;
}

double desk_find_pulses(Desk *desk, const double *power, uint32_t length, FoldGroup group) {
    Segment segment = begin_segment(desk, power, length);
    double scratch[DESK_ROOM];
    PulseThresholds *thresholds = calloc(1, sizeof *thresholds);
    assert_non_null(thresholds);
    desk->site.place.folds = group_code(group);
    double value = find_pulses(&desk->site, &segment, thresholds, scratch);
    free(thresholds);
    return value;
}
