#include "report/panels.h"

#include <stdlib.h>

#include "base/memory.h"
#include "candidates/parallel.h"
#include "candidates/recheck.h"
#include "report/picture.h"
#include "report/thumbnail.h"

enum { MOST_PANELS = 8, COLUMNS = 1024, ROWS = 192 };

// Scans are near if no more than this lies between them: seconds, and widths of a subband.
static const double LONGEST_PAUSE = 1800, WIDEST_GAP = 100;

// One spur would otherwise take all the colours.
static const double BRIGHTEST = 16;

typedef struct {
    Survey *survey;
    const Scan **in_time;
    uint8_t *panel_of; // for each scan, counted from 1
    uint8_t panel;     // the one in hand
    Range across, down;
    double sums[ROWS][COLUMNS], counts[ROWS][COLUMNS];
    bool is_painted;
} Painter;

static int by_start(const void *first, const void *second) {
    const Scan *a = *(const Scan *const *)first, *b = *(const Scan *const *)second;
    int order = ORDER(a->start, b->start);
    return order ? order : ORDER(a, b);
}

static void take_if_near(Painter *painter, const Scan *scan) {
    uint8_t *panel = &painter->panel_of[scan - painter->survey->scans];
    Range *across = &painter->across, *down = &painter->down;
    double gap_hz = fmax(scan->band.low_hz - across->to, across->from - scan->band.high_hz);
    if (*panel || fmax(scan->start - down->to, down->from - scan->end) > LONGEST_PAUSE ||
        gap_hz > WIDEST_GAP * painter->survey->stride_hz)
        return;
    *panel = painter->panel;
    *across = (Range){fmin(across->from, scan->band.low_hz), fmax(across->to, scan->band.high_hz)};
    *down = (Range){fmin(down->from, scan->start), fmax(down->to, scan->end)};
}

static void gather(Painter *painter, const Scan *seed) {
    size_t count = painter->survey->scan_count;
    painter->panel++;
    painter->across = (Range){seed->band.low_hz, seed->band.high_hz};
    painter->down = (Range){seed->start, seed->end};
    for (size_t i = 0; i < count; i++) take_if_near(painter, painter->in_time[i]);
    for (size_t i = count; i-- > 0;) take_if_near(painter, painter->in_time[i]);
}

typedef struct {
    Thumbnail thumbnail;
    bool failed;
    Error error;
} Fetched;

static void fetch(void *context, size_t index, void *item) {
    const Painter *painter = context;
    const Coverage *workunit = &painter->survey->workunits[index];
    Fetched *fetched = item;
    if (painter->panel_of[workunit->scan] != painter->panel || !workunit->result_path) return;
    fetched->failed = !thumbnail_read(workunit->result_path, &fetched->thumbnail, &fetched->error);
    if (fetched->failed || fetched->thumbnail.columns || !has_samples(painter->survey, (uint32_t)index))
        return;
    Observation room;
    const Observation *seen = survey_observe(painter->survey, (uint32_t)index, false, &room, &fetched->error);
    fetched->failed = !seen || !thumbnail_make(&seen->workunit, &fetched->thumbnail, &fetched->error);
    observation_free(&room);
}

typedef struct {
    size_t first, end;
} Pixels;

// Those that the `index`th of `parts` of a range covers; one at least.
static Pixels pixels_of(Range part, size_t index, size_t parts, Range whole, size_t pixels) {
    double scale = (double)pixels / (whole.to - whole.from), step = (part.to - part.from) / (double)parts;
    double from = (part.from + step * (double)index - whole.from) * scale;
    double first = fmin(fmax(round(from), 0), (double)pixels - 1);
    return (Pixels){(size_t)first, (size_t)fmin(fmax(round(from + step * scale), first + 1), (double)pixels)};
}

static bool paint(void *context, size_t index, void *item, Error *error) {
    (void)error;
    Painter *painter = context;
    const Fetched *fetched = item;
    if (fetched->failed) return survey_lose_samples(painter->survey, (uint32_t)index, &fetched->error), true;
    const Coverage *workunit = &painter->survey->workunits[index];
    Range band = {workunit->band.low_hz, workunit->band.high_hz};
    Range time = {workunit->start, workunit->start + workunit->duration};
    size_t columns = fetched->thumbnail.columns;
    for (size_t cell = 0; cell < columns * THUMBNAIL_ROWS; cell++) {
        Pixels down = pixels_of(time, cell / columns, THUMBNAIL_ROWS, painter->down, ROWS);
        Pixels across = pixels_of(band, cell % columns, columns, painter->across, COLUMNS);
        double power = fmin(thumbnail_power(fetched->thumbnail.levels[cell]), BRIGHTEST);
        for (size_t y = down.first; y < down.end; y++)
            for (size_t x = across.first; x < across.end; x++)
                painter->sums[y][x] += power, painter->counts[y][x]++;
        painter->is_painted = true;
    }
    return true;
}

static bool print_panel(Json *json, Painter *painter, uint32_t scan, Error *error) {
    const Survey *survey = painter->survey;
    if (painter->panel_of[scan] || painter->panel == MOST_PANELS) return true;
    gather(painter, &survey->scans[scan]);
    painter->is_painted = false;
    double *sums = (double *)painter->sums, *counts = (double *)painter->counts;
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) sums[i] = counts[i] = 0;
    if (!loop_in_parallel((Loop){survey->workunit_count, painter, sizeof(Fetched), fetch, paint}, error))
        return false;
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) sums[i] = counts[i] > 0 ? sums[i] / counts[i] : NAN;

    Picture picture = {sums, COLUMNS, ROWS, painter->across,
                       .down = {painter->down.from - survey->start, painter->down.to - survey->start}};
    json_open(json, NULL, '{');
    json_range(json, "across", picture.across);
    json_range(json, "down", picture.down);
    bool printed = !painter->is_painted || picture_print(json, "picture", &picture, error);
    json_close(json, '}');
    return printed;
}

bool panels_print(Json *json, const char *name, Survey *survey, Error *error) {
    Painter *painter = allocate(1, sizeof *painter, error);
    if (!painter) return false;
    painter->survey = survey;
    painter->in_time = allocate(survey->scan_count, sizeof(Scan *), error);
    painter->panel_of = allocate(survey->scan_count, 1, error);
    bool done = painter->in_time && painter->panel_of;
    for (size_t i = 0; done && i < survey->scan_count; i++) painter->in_time[i] = &survey->scans[i];
    if (done) qsort(painter->in_time, survey->scan_count, sizeof(Scan *), by_start);

    json_open(json, name, '[');
    for (size_t i = 0; done && i < survey->source_count; i++) {
        uint32_t workunit = source_best(survey, &survey->sources[i])->workunit;
        done = print_panel(json, painter, survey->workunits[workunit].scan, error);
    }
    for (uint32_t i = 0; done && i < survey->scan_count; i++) done = print_panel(json, painter, i, error);
    json_close(json, ']');
    free(painter->in_time);
    free(painter->panel_of);
    free(painter);
    return done;
}
