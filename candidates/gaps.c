#include "candidates/gaps.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

// Printed edges of neighbouring subbands may differ by this many Hz.
static const double SEAM = 0.01;

static bool add_gap(Survey *survey, GapKind kind, const Coverage *beside, Band band, uint32_t workunit,
                    Error *error) {
    Gap *all = reserve(survey->gaps, &survey->gap_capacity, survey->gap_count + 1, sizeof *all, error);
    if (!all) return false;
    survey->gaps = all;
    all[survey->gap_count++] = (Gap){kind, beside->start, beside->duration, band, workunit};
    return true;
}

static bool add_own_gaps(Survey *survey, uint32_t index, Error *error) {
    const Coverage *own = &survey->workunits[index];
    if (!own->has_result)
        return survey->missing++, add_gap(survey, GAP_NO_RESULT, own, own->band, index, error);
    for (uint32_t i = 0; i < own->notch_count; i++)
        if (!add_gap(survey, GAP_NOTCH, own, own->notches[i], index, error)) return false;
    return (!own->overflow || add_gap(survey, GAP_OVERFLOW, own, own->band, index, error)) &&
           (!own->tracks_left_out || add_gap(survey, GAP_CROWDED, own, own->band, index, error));
}

// A row is the subbands of one window, in one polarisation.
static int compare_rows(const Coverage *a, const Coverage *b) {
    int order = ORDER(a->scan, b->scan);
    if (!order) order = ORDER(a->start, b->start);
    return order ? order : strcmp(a->polarisation, b->polarisation);
}

static int by_row_and_band(const void *first, const void *second) {
    const Coverage *a = *(Coverage *const *)first, *b = *(Coverage *const *)second;
    int order = compare_rows(a, b);
    return order ? order : ORDER(a->band.low_hz, b->band.low_hz);
}

static size_t short_of(const Survey *survey, const Scan *scan) {
    uint32_t stated = survey->workunits[scan->example].extent.workunits;
    return stated > scan->workunit_count ? stated - scan->workunit_count : 0;
}

// Where a scan says how many workunits it has, they are counted by that and not by their holes.
static bool add_hole(Survey *survey, const Coverage *beside, Band hole, Error *error) {
    double subbands = round((hole.high_hz - hole.low_hz) / (beside->band.high_hz - beside->band.low_hz));
    bool is_stated = beside->extent.workunits > 0;
    if (!(subbands >= 1) || !*beside->recording ||
        (is_stated && !short_of(survey, &survey->scans[beside->scan])))
        return true;
    if (!is_stated) survey->missing += (size_t)fmin(subbands, UINT32_MAX);
    return add_gap(survey, GAP_NO_RESULT, beside, hole, NO_INDEX, error);
}

static bool add_holes(Survey *survey, Error *error) {
    size_t count = survey->workunit_count;
    const Coverage **rows = allocate(count, sizeof(Coverage *), error);
    if (!rows) return false;
    for (size_t i = 0; i < count; i++) rows[i] = &survey->workunits[i];
    qsort(rows, count, sizeof(Coverage *), by_row_and_band);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        const Coverage *own = rows[i];
        Band whole = own->extent.workunits ? survey->scans[own->scan].band : own->band;
        bool is_first = i == 0 || compare_rows(rows[i - 1], own) != 0;
        bool is_last = i + 1 == count || compare_rows(own, rows[i + 1]) != 0;
        done = (!is_first || add_hole(survey, own, (Band){whole.low_hz, own->band.low_hz}, error)) &&
               add_hole(survey, own,
                        (Band){own->band.high_hz, is_last ? whole.high_hz : rows[i + 1]->band.low_hz}, error);
    }
    free(rows);
    for (size_t i = 0; i < survey->scan_count; i++) survey->missing += short_of(survey, &survey->scans[i]);
    return done;
}

static int by_kind_and_band(const void *first, const void *second) {
    const Gap *a = first, *b = second;
    int order = ORDER(a->kind, b->kind);
    if (!order) order = ORDER(a->band.low_hz, b->band.low_hz);
    if (!order) order = ORDER(a->start, b->start);
    return order ? order : ORDER(a->workunit, b->workunit);
}

bool gaps_find(Survey *survey, Error *error) {
    for (uint32_t i = 0; i < survey->workunit_count; i++)
        if (!add_own_gaps(survey, i, error)) return false;
    if (!survey->alone && !add_holes(survey, error)) return false;
    // A scan that states its size has already been found short of those that failed.
    if (survey->missing < survey->unplaced) survey->missing = survey->unplaced;
    if (survey->gap_count) qsort(survey->gaps, survey->gap_count, sizeof(Gap), by_kind_and_band);
    return true;
}

// Gaps of one kind that touch in frequency, at whatever times.
typedef struct {
    const Gap *first, *end;
    Band band;
    double least_reached, most_reached, asked, tracks_left_out;
} Cluster;

static Cluster cluster_from(const Survey *survey, const Gap *first, const Gap *limit) {
    Cluster cluster = {first, first, first->band, .least_reached = INFINITY};
    for (; cluster.end < limit && cluster.end->band.low_hz <= cluster.band.high_hz + SEAM; cluster.end++) {
        cluster.band.high_hz = fmax(cluster.band.high_hz, cluster.end->band.high_hz);
        if (cluster.end->workunit == NO_INDEX) continue;
        const Coverage *workunit = &survey->workunits[cluster.end->workunit];
        cluster.least_reached = fmin(cluster.least_reached, workunit->drift_reached);
        cluster.most_reached = fmax(cluster.most_reached, workunit->drift_reached);
        if (workunit->has_settings) cluster.asked = fmax(cluster.asked, workunit->classic_drift);
        cluster.tracks_left_out += workunit->tracks_left_out;
    }
    return cluster;
}

static void print_cluster(FILE *stream, const Survey *survey, const Cluster *cluster) {
    const Gap *first = cluster->first;
    size_t count = (size_t)(cluster->end - first);
    fprintf(stream, "    %.0f to %.0f Hz", cluster->band.low_hz, cluster->band.high_hz);
    if (first->kind == GAP_OVERFLOW) {
        fprintf(stream, ": reached a drift of %.2g", cluster->least_reached);
        if (cluster->most_reached > cluster->least_reached)
            fprintf(stream, " to %.2g", cluster->most_reached);
        if (cluster->asked > 0) fprintf(stream, " of %.3g", cluster->asked);
        fputs(" Hz/s", stream);
    }
    if (first->kind == GAP_CROWDED) fprintf(stream, ": %.0f tracks", cluster->tracks_left_out);
    if (first->kind != GAP_NOTCH && count == 1 && first->workunit != NO_INDEX) {
        fputs(", in ", stream);
        text_print(stream, survey->workunits[first->workunit].name);
    }
    fputc('\n', stream);
}

void gaps_print(FILE *stream, const Survey *survey, size_t most_lines) {
    static const char *const what[GAP_KINDS] = {
        [GAP_NO_RESULT] = "with no result",
        [GAP_OVERFLOW] = "overflowed: the list of signals filled up, so faster drifts were not tried",
        [GAP_CROWDED] = "had more tracks than a result may hold, so the weakest were left out",
    };
    if (!survey->gap_count && !survey->missing && !survey->unreadable) return;
    fputs("Not searched:\n", stream);
    if (survey->unreadable)
        fprintf(stream, "  %zu file%s could not be used\n", survey->unreadable, plural(survey->unreadable));
    for (size_t kind = 0, begin = 0, end = 0; kind < GAP_KINDS; kind++, begin = end) {
        while (end < survey->gap_count && survey->gaps[end].kind == kind) end++;
        size_t count = kind == GAP_NO_RESULT ? survey->missing : end - begin, lines = 0;
        if (count && kind == GAP_NOTCH) fputs("  notches, which were filled with noise\n", stream);
        if (count && kind != GAP_NOTCH)
            fprintf(stream, "  %zu workunit%s %s\n", count, plural(count), what[kind]);
        for (size_t at = begin; at < end;) {
            Cluster cluster = cluster_from(survey, survey->gaps + at, survey->gaps + end);
            if (lines++ < most_lines) print_cluster(stream, survey, &cluster);
            at = (size_t)(cluster.end - survey->gaps);
        }
        if (lines > most_lines) fprintf(stream, "    and %zu more bands\n", lines - most_lines);
    }
}
