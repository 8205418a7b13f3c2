// A test double of as much of BOINC's API as the application uses.
#pragma once

#ifdef _WIN32
#include <windows.h> // as the real one does, so that clashes with its names show
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int normal_thread_priority, main_program, check_heartbeat, handle_process_control, send_status_msgs;
    int direct_process_action, multi_thread;
} BOINC_OPTIONS;

typedef struct {
    int no_heartbeat, suspended, quit_request, abort_request;
} BOINC_STATUS;

int boinc_init_options(BOINC_OPTIONS *options);
int boinc_init_diagnostics(int flags);
int boinc_is_standalone(void);
int boinc_resolve_filename(const char *name, char *path, int room);
int boinc_get_status(BOINC_STATUS *status);
int boinc_fraction_done(double fraction);
int boinc_time_to_checkpoint(void);
int boinc_checkpoint_completed(void);
void boinc_web_graphics_url(char *url);
int boinc_finish(int status);

#ifdef __cplusplus
}

struct APP_INIT_DATA {
    int gpu_device_num, gpu_opencl_dev_index, client_pid;
    double ncpus;
    char gpu_type[64], project_dir[256];
};

int boinc_get_init_data(APP_INIT_DATA &data);
int boinc_temporary_exit(int seconds, const char *reason);
int boinc_finish_message(int status, const char *message, bool is_notice);
#endif
