#include "boinc/shim.h"

#include <boinc/boinc_api.h>
#include <cstdio>

Assignment shim_assignment(void) {
    APP_INIT_DATA data;
    boinc_get_init_data(data);
    Assignment assignment = {data.gpu_device_num, data.gpu_opencl_dev_index, "",
                             data.ncpus,          data.client_pid,           ""};
    std::snprintf(assignment.gpu_type, sizeof assignment.gpu_type, "%s", data.gpu_type);
    std::snprintf(assignment.project_folder, sizeof assignment.project_folder, "%s", data.project_dir);
    return assignment;
}

void shim_temporary_exit(int seconds, const char *reason) {
    boinc_temporary_exit(seconds, reason);
}

void shim_fail(int status, const char *reason) {
    boinc_finish_message(status, reason, false);
}
