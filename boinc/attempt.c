#include "boinc/attempt.h"

#include <math.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "engine/screens.h"
#include "engine/task.h"

#define CHECKPOINT_NAME "starsift.checkpoint"

enum { DEFAULT_CHECKPOINT_SECONDS = 60, LOGGED_PROGRESS_STEPS = 20 };

// A choice, with room for what it points to.
typedef struct {
    ScreenChoice choice;
    AssignedGpu gpu;
    char device[16];
} Processor;

// Returns the client's value if it has one.
static int overrule(int granted, int asked, const char *flag, Log log) {
    if (granted < 0) return asked;
    if (asked != NOT_GIVEN && asked != granted)
        log_line(log, "warning: ignoring --%s %d, since the client says %d", flag, asked, granted);
    return granted;
}

// The client's word comes before the command line's.
static void choose_processor(const Attempt *attempt, Processor *processor) {
    const Flags *flags = attempt->flags;
    const Assignment *given = &attempt->session->assignment;
    int granted = given->cpus >= 1 ? (int)fmin(given->cpus, MAX_THREADS) : NOT_GIVEN;
    int threads = overrule(granted, flags->threads, "nthreads", attempt->log);
    int device = overrule(given->device, flags->device, "device", attempt->log);
    ScreenChoice *choice = &processor->choice;
    *choice = (ScreenChoice){.backend = flags->backend,
                             .threads = threads == NOT_GIVEN ? 1 : threads,
                             .cache_folder = *given->project_folder ? given->project_folder : NULL};
    if (device == NOT_GIVEN || flags->backend == BACKEND_CPU) {
        if (attempt->session->attached || (threads != NOT_GIVEN && flags->backend == BACKEND_AUTO))
            choice->backend = BACKEND_CPU;
    } else if (attempt->session->attached) {
        // An old client gives one number only.
        int opencl_device = given->opencl_device >= 0 ? given->opencl_device : device;
        processor->gpu = (AssignedGpu){given->gpu_type, device, opencl_device};
        choice->assigned = &processor->gpu;
    } else {
        snprintf(processor->device, sizeof processor->device, "%d", device);
        choice->devices = processor->device;
    }
}

static bool client_times_checkpoints(const Attempt *attempt) {
    return attempt->session->attached && attempt->flags->checkpoint_seconds == NOT_GIVEN;
}

static double checkpoint_seconds(const Attempt *attempt) {
    if (attempt->flags->checkpoint_seconds != NOT_GIVEN) return attempt->flags->checkpoint_seconds;
    return client_times_checkpoints(attempt) ? INFINITY : DEFAULT_CHECKPOINT_SECONDS;
}

static void log_progress(Attempt *attempt, double done) {
    int step = (int)(done * LOGGED_PROGRESS_STEPS);
    if (step == attempt->logged_step) return;
    attempt->logged_step = step;
    log_line(attempt->log, "progress: %.2f%% after %.3f s, %.3f s of CPU", 100 * done,
             wall_seconds() - attempt->started_at, cpu_seconds());
}

static bool watch(void *context, Task *task, Error *error) {
    Attempt *attempt = context;
    session_report_progress(attempt->session, task->state.progress);
    graphics_update(attempt->graphics, &task->state);
    if (attempt->flags->verbosity) log_progress(attempt, task->state.progress);
    bool wanted = client_times_checkpoints(attempt) && session_wants_checkpoint(attempt->session);
    return !wanted || task_save(task, error);
}

static void saved(void *context) {
    session_checkpoint_saved(((Attempt *)context)->session);
}

static void log_start(const Attempt *attempt, const Task *task, const Screens *screens) {
    Log log = attempt->log;
    // Benchmark scripts pass --device to programs of any kind.
    if (screens->fell_back && (attempt->flags->device != NOT_GIVEN || a_gpu_backend_is_built()))
        log_line(log, "warning: no usable GPU: %s", screens->why_no_gpu.message);
    log_line(log, "device: %s", screens->items[0]->name);
    log_line(log, "angle range: %.6f degrees", task->workunit.header.angle_range);
    if (task->resumption == CHECKPOINT_LOADED)
        log_line(log, "resuming at %.2f%%", 100 * task->state.progress);
    if (task->resumption == CHECKPOINT_UNUSABLE)
        log_line(log, "warning: %s; starting again", task->checkpoint_fault.message);
    Error warning;
    if (task_is_long(task, screens->items[0], &warning)) log_line(log, "%s", warning.message);
}

static SearchOutcome search(Attempt *attempt, Task *task, Screen *screen, Error *error) {
    session_report_progress(attempt->session, task->state.progress);
    attempt->started_at = wall_seconds();
    attempt->graphics = attempt->session->attached ? graphics_open(&task->prepared, &task->state) : NULL;
    if (attempt->graphics) session_offer_graphics(graphics_url(attempt->graphics));
    SearchOutcome outcome = task_search(task, screen, error);
    graphics_close(attempt->graphics);
    if (task->tally.faults)
        log_line(attempt->log, "warning: wrong numbers were caught, and stripes redone: %zu",
                 task->tally.faults);
    // Even a finished search is saved, since the result may not fit on the disk.
    Error lesser;
    return task_save(task, outcome == SEARCH_FAILED ? &lesser : error) ? outcome : SEARCH_FAILED;
}

static void log_signals(Log log, const Task *task) {
    const Result *result = &task->state.result;
    size_t counts[SIGNAL_KINDS] = {0};
    for (size_t i = 0; i < result->count; i++) counts[result->signals[i].kind]++;
    log_line(log, "spikes: %zu, autocorrelations: %zu, Gaussians: %zu, pulses: %zu, triplets: %zu",
             counts[SPIKE], counts[AUTOCORR], counts[GAUSSIAN], counts[PULSE], counts[TRIPLET]);
    if (settings_ask_for_tracks(&task->workunit.header.settings)) log_line(log, "tracks: %zu", counts[TRACK]);
    if (result->overflow)
        log_line(log, "result_overflow: the search stopped at %zu signals", result_classic_count(result));
}

static bool deliver(const Attempt *attempt, Task *task, Error *error) {
    output_file_sweep(task->result_path);
    if (!task_write(task, error)) return false;
    log_signals(attempt->log, task);
    // A client may yet restart the task, and clears the slot itself.
    if (!attempt->session->attached) task_drop_checkpoint(task);
    return true;
}

SearchOutcome attempt_run(Attempt *attempt, Error *error) {
    Processor processor;
    choose_processor(attempt, &processor);
    Opening *opening = opening_start(&processor.choice, 1, error);
    if (!opening) return SEARCH_FAILED;
    Task task = {
        .workunit_path = attempt->session->workunit_path,
        .result_path = attempt->session->result_path,
        .options = {.checkpoint = CHECKPOINT_NAME,
                    .checkpoint_seconds = checkpoint_seconds(attempt),
                    .owns_checkpoint = true,
                    .stop_token = attempt->stop_token,
                    .watch = watch,
                    .saved = saved,
                    .context = attempt},
    };
    SearchOutcome outcome = SEARCH_FAILED;
    const Screens *screens =
        task_read(&task, error) && task_prepare(&task, error) ? opening_wait(opening, error) : NULL;
    if (screens) {
        log_start(attempt, &task, screens);
        outcome = search(attempt, &task, screens->items[0], error);
    }
    if (outcome == SEARCH_DONE && !deliver(attempt, &task, error)) outcome = SEARCH_FAILED;
    opening_end(opening);
    task_close(&task);
    return outcome;
}
