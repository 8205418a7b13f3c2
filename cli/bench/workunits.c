// Whole synthetic workunits, by stage.
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/bench/sections.h"
#include "cli/bench/trial.h"
#include "cli/bench/yardstick.h"
#include "workunits/synth.h"

typedef struct {
    const char *name;
    double angle_range;
} Pattern;

static const Pattern PATTERNS[] = {{"drift scan", 0.42}, {"staring", 0.008}, {"fast slew", 1.3}};

typedef struct {
    double wall, processor, judge;
} Times;

static bool time_search(const Trial *trial, Screen *screen, bool profiling, Times *times, Error *error) {
    Result result;
    SearchTally tally;
    screen->profiling = profiling;
    screen->seconds = (ByStage){0};
    double wall = wall_seconds(), processor = cpu_seconds();
    bool searched = trial_search(trial, screen, &result, &tally, error);
    *times = (Times){wall_seconds() - wall, cpu_seconds() - processor, tally.judge_seconds};
    screen->profiling = false;
    result_free(&result);
    return searched;
}

// To the last row of the table.
static void add_columns(json_t *sheet, const char *table, json_t *columns) {
    json_t *rows = json_object_get(sheet, table);
    json_object_update_new(json_array_get(rows, json_array_size(rows) - 1), columns);
}

static bool add_stages(const WorkunitBench *bench, const char *name, const Prepared *prepared, json_t *sheet,
                       Error *error) {
    ByStage operations = plan_operations(&prepared->plan);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        double seconds = bench->screen->seconds.of[stage];
        if (operations.of[stage] == 0 || seconds == 0) continue;
        if (!sheet_add(sheet, "stages", error, "{ss ss sf sf}", "workunit", name, "stage", stage_name(stage),
                       "seconds", seconds, "Gop/s", operations.of[stage] / seconds / 1e9))
            return false;
        if (!bench->ceilings) continue;
        StageFloor least = cuda_stage_floor(prepared, stage, bench->ceilings);
        add_columns(sheet, "stages",
                    json_pack("{sf sf ss}", "floor_seconds", least.seconds, "%_of_ceiling",
                              100 * least.seconds / seconds, "bound_by", least.ceiling));
    }
    return true;
}

// Timing the stages keeps the GPU to one stream, so the whole is timed apart from them.
static bool bench_on_gpu(const WorkunitBench *bench, const char *name, const Trial *trial, json_t *sheet,
                         Error *error) {
    Times staged, whole;
    return time_search(trial, bench->screen, false, &whole, error) &&
           time_search(trial, bench->screen, true, &staged, error) &&
           sheet_add(sheet, "workunits", error, "{ss si sf sf sf}", "workunit", name, "pairs",
                     (int)trial->prepared.plan.pair_count, "seconds", whole.wall, "host_CPU_seconds",
                     whole.processor, "judge_seconds", whole.judge);
}

static bool bench_on_cpu(const WorkunitBench *bench, const char *name, const Trial *trial, json_t *sheet,
                         Error *error) {
    Times times;
    double yardstick;
    if (!time_search(trial, bench->screen, true, &times, error) ||
        !yardstick_seconds(&trial->prepared.plan, &yardstick, error) ||
        !sheet_add(sheet, "workunits", error, "{ss si sf sf}", "workunit", name, "pairs",
                   (int)trial->prepared.plan.pair_count, "seconds", times.wall, "CPU_seconds",
                   times.processor))
        return false;
    if (!isnan(yardstick))
        add_columns(
            sheet, "workunits",
            json_pack("{sf sf}", "FFTW_alone_seconds", yardstick, "ratio", times.processor / yardstick));
    return true;
}

static bool bench_pattern(const WorkunitBench *bench, Pattern pattern, json_t *sheet, Error *error) {
    Trial trial = {0};
    bool timed =
        check_screen(bench->screen, pattern.angle_range, error) &&
        synth_begin(&trial.workunit, bench->sample_count, pattern.angle_range, bench->drift_limit, error) &&
        trial_finish(&trial, false, error) &&
        (bench->screen->on_gpu ? bench_on_gpu : bench_on_cpu)(bench, pattern.name, &trial, sheet, error) &&
        add_stages(bench, pattern.name, &trial.prepared, sheet, error);
    trial_free(&trial);
    return timed || FAIL_IN(error, "%s", pattern.name);
}

bool bench_workunits(const WorkunitBench *bench, json_t *sheet, Error *error) {
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        if (!bench_pattern(bench, PATTERNS[i], sheet, error)) return false;
    return true;
}
