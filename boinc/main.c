// starsift-boinc: work_unit.sah in, result.sah out.
#include <unistd.h>

#include "base/os/process.h"
#include "boinc/supervisor.h"
#include "config.h"
#include "engine/backends.h"

static int give_up(const Session *session, Log log, const Error *error) {
    session_make_room(session);
    log_line(log, "starsift-boinc: %s", error->message);
    return session_give_up(session, error);
}

static int run(const Session *session, const Flags *flags, Log log) {
    Supervisor supervisor = {.attempt = {.session = session, .flags = flags, .log = log}};
    Order order = supervisor_run(&supervisor);
    if (supervisor.stuck) {
        log_line(log, "stopped without waiting for the search; the last checkpoint stands");
        process_end_now(session_stop(session, order)); // exit handlers would wait for a GPU driver
    }
    if (supervisor.outcome == SEARCH_FAILED) return give_up(session, log, &supervisor.error);
    session_make_room(session);
    // boinc_finish takes two seconds, which a client that says quit has not got.
    bool hurried = session->attached && (order == ORDER_QUIT || order == ORDER_ABORT);
    if (supervisor.outcome == SEARCH_DONE && !hurried) return session_finish(session);
    log_line(log, "stopped, and saved a checkpoint");
    return session_stop(session, order);
}

int main(int argc, char **argv) {
    process_start();
    Flags flags;
    Error flag_error, error;
    bool flags_valid = flags_parse(argc, argv, &flags, &flag_error);
    if (flags.help) {
        flags_print_help(stdout);
        return 0;
    }
    if (flags.version) puts("starsift-boinc " PACKAGE_VERSION);
    if (flags.version && access(WORKUNIT_NAME, F_OK) != 0) return 0;

    backends_tune_process();
    interrupts_catch();
    Session session;
    bool opened = session_open(&session, flags.standalone, &error);
    Log log = log_open();
    if (!opened) return give_up(&session, log, &error);
    if (!flags_valid) return give_up(&session, log, &flag_error);
    log_line(log, "starsift-boinc " PACKAGE_VERSION);
    for (size_t i = 0; i < flags.strange_count; i++)
        log_line(log, "warning: ignoring %s, which means nothing to this program", flags.strange[i]);
    return run(&session, &flags, log);
}
