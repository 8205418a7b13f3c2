#include "cli/run/findings.h"

#include "base/input_file.h"
#include "base/text.h"
#include "cli/complain.h"
#include "cli/signal_table.h"

void print_screens(const Screens *screens) {
    for (size_t i = 0; i < screens->count; i++) {
        fputs("Searching on ", stderr);
        text_print(stderr, screens->items[i]->name);
        if (screens->fell_back) fprintf(stderr, "; no GPU, as %s", screens->why_no_gpu.message);
        fputc('\n', stderr);
    }
}

void print_start(const Task *task, const Screen *screen) {
    Error warning = task->checkpoint_fault;
    if (task->resumption == CHECKPOINT_LOADED)
        fprintf(stderr, "Resuming from the checkpoint at %.1f%%\n", 100 * task->state.progress);
    if (task->resumption == CHECKPOINT_UNUSABLE) {
        error_advise(&warning, "starting again");
        complain(&warning);
    }
    if (task_is_long(task, screen, &warning)) {
        error_prefix(&warning, "%s", input_file_name(task->workunit_path));
        if (!task->options.checkpoint)
            error_advise(&warning, "with --checkpoint it can be stopped and go on");
        complain(&warning);
    }
}

static double total_seconds(const TaskSeconds *seconds) {
    return seconds->read + seconds->prepare + seconds->wait + seconds->search + seconds->write;
}

static bool has_rows(const Result *result) {
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++)
        if (result->has_best[kind]) return true;
    return result->count > 0;
}

void print_findings(FILE *stream, const Task *task) {
    const Result *result = &task->state.result;
    text_print(stream, input_file_name(task->workunit_path));
    fputs(" -> ", stream);
    text_print(stream, task->result_path);
    fprintf(stream, ": %zu signal%s in %s\n", result->count, plural(result->count),
            duration_to_text(total_seconds(&task->seconds)).text);
    if (has_rows(result)) signal_table_print(stream, result);
}

static void print_stage(FILE *stream, int indent, const char *name, double seconds) {
    fprintf(stream, "%*s%-*s %10.3f\n", indent, "", 28 - indent, name, seconds);
}

// The judge works while the screen does, so the parts of the search need not add up to it.
void print_profile(FILE *stream, const Task *task) {
    const TaskSeconds *seconds = &task->seconds;
    const SearchTally *tally = &task->tally;
    fprintf(stream, "\n%-28s %10s\n", "stage", "seconds");
    print_stage(stream, 0, "read", seconds->read);
    print_stage(stream, 0, "smooth and plan", seconds->prepare);
    print_stage(stream, 0, "wait for the device", seconds->wait);
    print_stage(stream, 0, "search", seconds->search);
    if (settings_ask_for_tracks(&task->workunit.header.settings)) {
        print_stage(stream, 2, "tracks: sums", tally->track_sum_seconds);
        print_stage(stream, 2, "tracks: the rest", tally->track_seconds - tally->track_sum_seconds);
    }
    print_stage(stream, 2, "load", tally->load_seconds);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        print_stage(stream, 2, stage_name(stage), seconds->screen.of[stage]);
    print_stage(stream, 2, "judge", tally->judge_seconds);
    print_stage(stream, 0, "write", seconds->write);
    print_stage(stream, 0, "total", total_seconds(seconds));
    fprintf(stream, "%zu pairs in %zu stripes on %s; %zu candidates, %zu examined\n",
            task->prepared.plan.pair_count, tally->stripes, task->screen_name, tally->proposals,
            tally->examined);
}

void print_overflow(const Task *task) {
    if (!task->state.result.overflow) return;
    Error warning;
    error_set(&warning, ERROR_INPUT,
              "result_overflow: the search stopped at %zu signals; --max-signals lifts the limit",
              result_classic_count(&task->state.result));
    error_prefix(&warning, "%s", input_file_name(task->workunit_path));
    complain(&warning);
}

void print_faults(const Task *task) {
    if (task->tally.faults == 0) return;
    Error warning;
    error_set(&warning, ERROR_DEVICE,
              "%s gave wrong numbers for %zu stripes, which were searched again; check the hardware",
              task->screen_name, task->tally.faults);
    error_prefix(&warning, "%s", input_file_name(task->workunit_path));
    complain(&warning);
}

void print_tally(size_t searched, size_t already_done, size_t failed, double seconds) {
    fprintf(stderr, "%zu searched, %zu already done, %zu failed, in %s\n", searched, already_done, failed,
            duration_to_text(seconds).text);
}
