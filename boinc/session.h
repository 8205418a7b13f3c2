// One run of the application, under a BOINC client or alone. Only this file and the shim call the BOINC API.
#pragma once

#include <limits.h>

#include "base/error.h"
#include "boinc/shim.h"

#define WORKUNIT_NAME "work_unit.sah"
#define RESULT_NAME "result.sah"

typedef struct {
    bool attached; // to a client
    bool child_of_client;
    Assignment assignment; // alone: no device and no CPUs
    char workunit_path[PATH_MAX], result_path[PATH_MAX];
} Session;

typedef enum { ORDER_RUN, ORDER_SUSPEND, ORDER_QUIT, ORDER_ABORT } Order;

// Looks for a client, unless `alone`. The session can be ended even if this fails.
bool session_open(Session *session, bool alone, Error *error);

// What the client wants now. One that has vanished wants the task to quit.
Order session_order(const Session *session);

void session_report_progress(const Session *session, double progress);
void session_offer_graphics(char *url); // only under a client
bool session_wants_checkpoint(const Session *session);
void session_checkpoint_saved(const Session *session);

// Frees a little of the disk, so that the last words fit even if it is full.
void session_make_room(const Session *session);

// The ways to end. Under a client the first two normally do not return; otherwise each gives an exit status.
int session_finish(const Session *session);
// Bad input fails the task. Any other trouble may pass, so it only postpones it.
int session_give_up(const Session *session, const Error *error);
int session_stop(const Session *session, Order order);
