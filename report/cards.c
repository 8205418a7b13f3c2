#include "report/cards.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "candidates/parallel.h"
#include "candidates/recheck.h"
#include "report/evidence.h"
#include "report/strips.h"

// Reading and preparing a workunit costs as much as several figures. So an overview draws a source for each
// so many figures that it is allowed, and no more than two detections of each.
enum { FIGURES_A_SOURCE = 8, NOISE_DRAWN = 3 };

bool is_near_miss(const Result *result, SignalKind kind) {
    for (size_t i = 0; i < result->count; i++)
        if (result->signals[i].kind == kind) return false;
    return result->has_best[kind];
}

// A few that are like noise are drawn if there is little else, to show what noise looks like.
static size_t sources_to_draw(const Survey *survey, size_t most_figures) {
    size_t most = survey->alone ? most_figures : (most_figures + FIGURES_A_SOURCE - 1) / FIGURES_A_SOURCE,
           count = 0;
    while (count < most && count < survey->source_count &&
           (survey->alone || count < NOISE_DRAWN || survey->sources[count].reason != LIKE_NOISE))
        count++;
    return count;
}

typedef struct {
    uint32_t workunit, number; // the second is in the result, or a kind for a near miss
    size_t id;
} Figure;

typedef struct {
    Json *json;
    Survey *survey;
    Figure *items;
    size_t count, most;
} Figures;

static void choose_detection(Figures *figures, const Detection *detection) {
    if (figures->count < figures->most && detection->path.kind != TRACK &&
        has_samples(figures->survey, detection->workunit))
        figures->items[figures->count++] = (Figure){detection->workunit, detection->number,
                                                    (size_t)(detection - figures->survey->detections)};
}

static void choose_figures(Figures *figures) {
    const Survey *survey = figures->survey;
    for (SignalKind kind = 0; survey->alone && kind < SIGNAL_KINDS && figures->count < figures->most; kind++)
        if (is_near_miss(&survey->alone->result, kind))
            figures->items[figures->count++] = (Figure){0, kind, miss_id(survey, kind)};
    size_t drawn = sources_to_draw(survey, figures->most);
    for (size_t i = 0; i < drawn; i++) choose_detection(figures, source_best(survey, &survey->sources[i]));
    for (size_t i = 0; i < drawn; i++) {
        const Detection *best = source_best(survey, &survey->sources[i]), *other = best;
        while ((other = detection_next(survey, other))) {
            if (!survey->alone && other->workunit != best->workunit) continue;
            choose_detection(figures, other);
            if (!survey->alone) break;
        }
    }
}

static int by_workunit(const void *first, const void *second) {
    const Figure *a = first, *b = second;
    int order = ORDER(a->workunit, b->workunit);
    return order ? order : ORDER(a->id, b->id);
}

typedef struct {
    MemoryFile members;
    bool failed;
    Error error;
} Drawn;

static bool draw_figure(Json *json, const Survey *survey, const Observation *seen, const Figure *figure,
                        Error *error) {
    bool is_miss = figure->id >= survey->detection_count;
    if (!is_miss && figure->number >= seen->result.count)
        return FAIL(error, ERROR_SYSTEM, "%s: its result changed while the page was being made",
                    seen->workunit.header.name);
    const Signal *signal =
        is_miss ? &seen->result.best[figure->number] : &seen->result.signals[figure->number];
    return evidence_print(json, number_to_text((double)figure->id).text, &seen->prepared, signal, error) ||
           FAIL_IN(error, "%s", seen->workunit.header.name);
}

// The first figure of each workunit draws them all, so that it is read once.
static void draw_workunit(void *context, size_t index, void *item) {
    const Figures *figures = context;
    const Figure *first = &figures->items[index], *end = figures->items + figures->count;
    Drawn *drawn = item;
    if (index > 0 && first[-1].workunit == first->workunit) return;
    Observation room;
    const Observation *seen = survey_observe(figures->survey, first->workunit, true, &room, &drawn->error);
    drawn->failed = !seen || !memory_file_open(&drawn->members, &drawn->error);
    if (!drawn->failed) {
        Json json = {.stream = drawn->members.stream};
        for (const Figure *one = first; !drawn->failed && one < end && one->workunit == first->workunit;
             one++)
            drawn->failed = !draw_figure(&json, figures->survey, seen, one, &drawn->error);
        drawn->failed |= !memory_file_close(&drawn->members, &drawn->error);
    }
    observation_free(&room);
}

static bool print_drawn(void *context, size_t index, void *item, Error *error) {
    Figures *figures = context;
    Drawn *drawn = item;
    if (drawn->failed && figures->survey->alone) {
        *error = drawn->error;
    } else if (drawn->failed) {
        survey_lose_samples(figures->survey, figures->items[index].workunit, &drawn->error);
    } else if (drawn->members.data) {
        json_begin(figures->json, NULL);
        fputs(drawn->members.data, figures->json->stream);
    }
    free(drawn->members.data);
    return !drawn->failed || !figures->survey->alone;
}

static bool print_evidence(Json *json, Survey *survey, size_t most, Error *error) {
    Figures figures = {json, survey, allocate(most, sizeof(Figure), error), .most = most};
    if (!figures.items) return false;
    choose_figures(&figures);
    qsort(figures.items, figures.count, sizeof(Figure), by_workunit);
    json_open(json, "evidence", '{');
    bool done =
        loop_in_parallel((Loop){figures.count, &figures, sizeof(Drawn), draw_workunit, print_drawn}, error);
    json_close(json, '}');
    free(figures.items);
    return done;
}

// A source's path through the scans around it: a strip for each, in order of time.
typedef struct {
    Survey *survey;
    Along workunits;
    uint32_t examples[MOST_STRIPS]; // a workunit of each strip
    Strips strips;
} Stack;

static size_t strip_of(const Stack *stack, uint32_t workunit) {
    const Coverage *all = stack->survey->workunits;
    size_t strip = 0;
    while (strip < stack->strips.count && all[stack->examples[strip]].scan != all[workunit].scan) strip++;
    return strip;
}

static void add_to_stack(Stack *stack, uint32_t index) {
    Strips *strips = &stack->strips;
    const Coverage *workunit = &stack->survey->workunits[index];
    Range own = {workunit->start, workunit->start + workunit->duration};
    size_t at = strip_of(stack, index);
    if (at == MOST_STRIPS) return;
    if (at == strips->count) {
        for (strips->count++; at > 0 && strips->times[at - 1].from > own.from; at--)
            strips->times[at] = strips->times[at - 1], stack->examples[at] = stack->examples[at - 1];
        strips->times[at] = own, stack->examples[at] = index;
    }
    strips->times[at] = (Range){fmin(strips->times[at].from, own.from), fmax(strips->times[at].to, own.to)};
    stack->workunits.items[stack->workunits.count++] = index;
}

static void plan_stack(Stack *stack, const Source *source) {
    const Survey *survey = stack->survey;
    Path path = source_path(survey, source);
    Along wanted;
    evidence_workunits(survey, source, &wanted);
    for (size_t i = 0; i < wanted.count; i++)
        if (has_samples(survey, wanted.items[i])) add_to_stack(stack, wanted.items[i]);
    double stray = path.width;
    for (const Detection *one = source_best(survey, source); one; one = detection_next(survey, one))
        if (one->path.kind == TRACK && strip_of(stack, one->workunit) < stack->strips.count)
            stray = fmax(stray, fabs(one->path.freq - path_freq_at(&path, one->path.time)));
    stack->strips.path = path;
    stack->strips.bin_hz = strips_bin_hz(&path, stray, survey->workunits[wanted.items[0]].sample_rate);
}

typedef struct {
    Dedrifted dedrifted;
    bool failed;
    Error error;
} Piece;

static void make_piece(void *context, size_t index, void *item) {
    const Stack *stack = context;
    Piece *piece = item;
    piece->failed = !survey_dedrift(stack->survey, stack->workunits.items[index], &stack->strips.path,
                                    stack->strips.bin_hz, &piece->dedrifted, &piece->error);
}

static bool add_piece(void *context, size_t index, void *item, Error *error) {
    (void)error;
    Stack *stack = context;
    Piece *piece = item;
    uint32_t workunit = stack->workunits.items[index];
    if (piece->failed)
        survey_lose_samples(stack->survey, workunit, &piece->error);
    else
        strips_add(&stack->strips, strip_of(stack, workunit), &piece->dedrifted);
    free(piece->dedrifted.power);
    return true;
}

static bool print_stack(Json *json, Stack *stack, const Source *source, Error *error) {
    const Survey *survey = stack->survey;
    const Detection *best = source_best(survey, source);
    if (!loop_in_parallel((Loop){stack->workunits.count, stack, sizeof(Piece), make_piece, add_piece}, error))
        return false;
    json_open(json, number_to_text(source->best).text, '{');
    json_open(json, "scans", '[');
    for (size_t i = 0; i < stack->strips.count; i++) {
        const Coverage *example = &survey->workunits[stack->examples[i]];
        json_open(json, NULL, '{');
        json_text(json, "target", example->target);
        json_number(json, "start", stack->strips.times[i].from - survey->start, FULL_DIGITS - 3);
        json_flag(
            json, "elsewhere",
            points_elsewhere(&survey->workunits[best->workunit], best->place, example, example->place) &&
                example->scan != survey->workunits[best->workunit].scan);
        json_close(json, '}');
    }
    json_close(json, ']');
    bool printed = strips_print(json, &stack->strips, survey->start, error);
    json_close(json, '}');
    return printed;
}

bool cards_print(Json *json, Survey *survey, size_t most_figures, Error *error) {
    bool done = print_evidence(json, survey, most_figures, error);
    json_open(json, "stacks", '{');
    for (size_t i = 0, count = sources_to_draw(survey, most_figures); done && i < count; i++) {
        if (!is_followed(survey, &survey->sources[i])) continue;
        Stack *stack = allocate(1, sizeof *stack, error);
        if (!stack) return false;
        stack->survey = survey;
        plan_stack(stack, &survey->sources[i]);
        done = !stack->workunits.count || print_stack(json, stack, &survey->sources[i], error);
        free(stack);
    }
    json_close(json, '}');
    return done;
}
