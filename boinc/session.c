#include "boinc/session.h"

#include <boinc/boinc_api.h>
#include <boinc/diagnostics.h>
#include <boinc/error_numbers.h>
#include <unistd.h>

#include "base/os/process.h"
#include "base/output_file.h"

// The client learns how a task ended from files. Deleting this one makes room for them on a full disk.
#define SPARE_NAME "starsift.spare"

enum { SPARE_BYTES = 16 << 10, POSTPONE_SECONDS = 600, EXIT_TROUBLE = 2 };

static bool attach(void) {
    if (access("init_data.xml", F_OK) != 0) return false;
    // Left to act by itself, the library would suspend one thread only, and exit in a signal handler.
    BOINC_OPTIONS options = {.normal_thread_priority =
                                 1, // on Windows, lest this thread rank below the search's
                             .main_program = 1,
                             .check_heartbeat = 1,
                             .handle_process_control = 1,
                             .send_status_msgs = 1,
                             .direct_process_action = 0};
    boinc_init_diagnostics(BOINC_DIAG_DUMPCALLSTACKENABLED); // the default would redirect standard error
    return boinc_init_options(&options) == 0 && !boinc_is_standalone();
}

// A name in a slot is a stub that points into the project's folder.
static void resolve(const char *name, char *path) {
    boinc_resolve_filename(name, path, PATH_MAX);
}

bool session_open(Session *session, bool alone, Error *error) {
    *session = (Session){.attached = !alone && attach(), .assignment.device = -1};
    resolve(WORKUNIT_NAME, session->workunit_path);
    resolve(RESULT_NAME, session->result_path);
    if (!session->attached) return true;
    session->assignment = shim_assignment();
    session->child_of_client = parent_process_id() && parent_process_id() == session->assignment.client_pid;
    return output_file_save(SPARE_NAME, (char[SPARE_BYTES]){0}, SPARE_BYTES, error);
}

// The library looks only every ten seconds, and takes a dead client that nobody has reaped for a live one.
static bool client_vanished(const Session *session) {
    int client = session->assignment.client_pid;
    if (session->child_of_client) return parent_process_id() != client;
    return client > 0 && process_has_ended(client);
}

Order session_order(const Session *session) {
    if (!session->attached) return ORDER_RUN;
    BOINC_STATUS status;
    boinc_get_status(&status);
    if (status.abort_request) return ORDER_ABORT;
    if (status.quit_request || status.no_heartbeat || client_vanished(session)) return ORDER_QUIT;
    return status.suspended ? ORDER_SUSPEND : ORDER_RUN;
}

void session_report_progress(const Session *session, double progress) {
    if (session->attached) boinc_fraction_done(progress);
}

void session_offer_graphics(char *url) {
    boinc_web_graphics_url(url);
}

bool session_wants_checkpoint(const Session *session) {
    return session->attached && boinc_time_to_checkpoint();
}

void session_checkpoint_saved(const Session *session) {
    if (session->attached) boinc_checkpoint_completed();
}

void session_make_room(const Session *session) {
    if (session->attached) unlink(SPARE_NAME);
}

// Alone, boinc_finish would only add two seconds to a benchmark.
int session_finish(const Session *session) {
    return session->attached ? boinc_finish(0) : 0;
}

int session_give_up(const Session *session, const Error *error) {
    if (!session->attached) return EXIT_TROUBLE;
    if (error->kind == ERROR_INPUT) shim_fail(EXIT_TROUBLE, error->message);
    shim_temporary_exit(POSTPONE_SECONDS, error->message);
    return 0;
}

// To a client, 0 without boinc_finish means "start me again".
int session_stop(const Session *session, Order order) {
    if (order == ORDER_ABORT) return EXIT_ABORTED_BY_CLIENT;
    return session->attached ? 0 : EXIT_TROUBLE;
}
