// The splitter hands each workunit straight to a batch, so only those that are kept ever reach the disk.
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/complain.h"
#include "cli/run/findings.h"
#include "cli/scan/scan.h"
#include "report/thumbnail.h"

void scan_complain(ScanRun *run, const Error *error) {
    progress_hide(&run->pace.progress);
    complain(error);
    progress_unhide(&run->pace.progress);
    run->had_trouble = true;
}

static void began(void *context, const Screens *screens) {
    ScanRun *run = context;
    Pace *pace = &run->pace;
    size_t threads = batch_threads(run->batch);
    for (ScanInput *input = run->inputs; input < run->inputs + run->input_count; input++) {
        if (!input->is_usable || input->forecast.workunits == 0) continue;
        double search_work = forecast_seconds(&input->forecast, screens->items[0], threads);
        input->split_work = forecast_split_seconds(&input->forecast, threads);
        input->workunit_work = search_work / (double)input->forecast.workunits;
        pace->split.total += input->split_work;
        pace->search.total += search_work;
        pace->is_known &= !input->pipe;
    }
    fflush(stdout);
    print_screens(screens);
    if (pace->is_known)
        fprintf(stderr, "The scan should take about %s\n",
                duration_to_text(ceil(pace_seconds_left(pace, 0))).text);
    pace_start(pace);
}

// All this comes before the result, so that whatever stands beside a result is of the same samples.
static void searching(void *context, const Task *task, const Screen *screen) {
    (void)screen;
    ScanRun *run = ((ScanInput *)context)->run;
    scan_folder_remove(&run->folder, WORKUNIT_FILE, task->workunit.header.name);
    Error error;
    if (!thumbnail_write(&task->workunit, task->result_path, &error)) scan_complain(run, &error);
}

static void advanced(void *context, double share) {
    ScanInput *input = context;
    pace_search(&input->run->pace, share * input->workunit_work);
}

// A workunit whose search failed is kept too, to be looked into.
static void ended(void *context, const Task *task, TaskEnd end, const Error *error) {
    ScanInput *input = context;
    ScanRun *run = input->run;
    if (end == TASK_ABANDONED) return;
    pace_spare(&run->pace, 0, (1 - task->state.progress) * input->workunit_work);
    if (end == TASK_FAILED) scan_complain(run, error);
    if (task->tally.faults) {
        progress_hide(&run->pace.progress);
        print_faults(task);
        progress_unhide(&run->pace.progress);
    }
    if (end == TASK_FAILED && !task->screen_name[0]) return;
    double worth = end == TASK_FAILED ? INFINITY : result_worth(&task->workunit.header, &task->state.result);
    Error trouble;
    if (!scan_folder_offer(&run->folder, &task->workunit, worth, &trouble)) scan_complain(run, &trouble);
}

// One look is enough, and spares the user a message for each workunit.
static bool check_place(const ScanInput *input, const Workunit *workunit, const char *result_path,
                        Error *error) {
    if (input->workunits_made > 0 || !result_is_foreign(result_path, &workunit->header)) return true;
    return FAIL(error, ERROR_INPUT, "%s is the result of another recording; choose another --name or folder",
                result_path);
}

static bool take(void *context, const Workunit *workunit, Error *error) {
    ScanInput *input = context;
    ScanRun *run = input->run;
    const char *name = workunit->header.name;
    char *result_path = scan_folder_path(&run->folder, RESULT_FILE, name, error);
    bool taken = result_path && check_place(input, workunit, result_path, error) &&
                 path_list_add(&run->inventory.workunits, name, error) &&
                 (batch_add(run->batch, (BatchItem){name, result_path, workunit, true, input}) ||
                  FAIL(error, ERROR_SYSTEM, "the search has stopped"));
    free(result_path);
    input->workunits_made += taken;
    pace_resume_split(&run->pace);
    return taken;
}

static void advance(void *context, double share) {
    ScanInput *input = context;
    input->split_share_done += share;
    pace_split(&input->run->pace, share * input->split_work);
}

static bool split_input(ScanInput *input, Error *error) {
    ScanRun *run = input->run;
    SplitTask reopened = {0}, *task = input->pipe ? input->pipe : &reopened;
    SplitSink sink = {take, .advance = advance, .context = input};
    bool split = (input->pipe || split_task_open(&run->options.split, input->source, task, error)) &&
                 split_task_run(task, run->folder.root, sink, error);
    if (split) {
        progress_hide(&run->pace.progress);
        split_task_print_outcome(task);
        progress_unhide(&run->pace.progress);
    }
    split_task_free(&reopened);
    return split;
}

// Goes on past a recording that turns out to be bad.
static bool split_inputs(ScanRun *run, Error *error) {
    for (ScanInput *input = run->inputs; input < run->inputs + run->input_count; input++) {
        if (!input->is_usable || split_input(input, error)) continue;
        if (!batch_await_screens(run->batch)) return false;
        scan_complain(run, error);
        double workunits_left = (double)input->forecast.workunits - (double)input->workunits_made;
        pace_spare(&run->pace, (1 - input->split_share_done) * input->split_work,
                   workunits_left * input->workunit_work);
        if (!path_list_add(&run->inventory.failures, input->stem, error)) return false;
    }
    return true;
}

bool scan_search(ScanRun *run, Error *error) {
    double started = wall_seconds();
    BatchOptions options = {
        .screens = run->options.screens,
        .task = {.max_signals = (uint32_t)run->options.max_signals, .checkpoint_seconds = INFINITY},
        .watcher = {began, searching, advanced, ended, run},
    };
    for (const ScanInput *input = run->inputs; input < run->inputs + run->input_count; input++)
        if (input->is_usable) options.expected += input->forecast.workunits;
    run->batch = batch_start(&options, error);
    if (!run->batch) return false;

    bool split = batch_await_screens(run->batch) && split_inputs(run, error);
    BatchTally tally;
    bool whole = batch_finish(run->batch, &tally, error);
    if (!exit_is_quick()) batch_destroy(run->batch);
    progress_hide(&run->pace.progress);
    if (tally.began) print_tally(tally.searched, tally.already_done, tally.failed, wall_seconds() - started);
    progress_unhide(&run->pace.progress);
    return split && whole;
}
