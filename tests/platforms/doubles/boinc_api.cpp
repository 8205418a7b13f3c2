// It reads and leaves the same files in a slot as the real library. Orders and progress, which really go
// through shared memory, are the files `order` and `fraction_done`.
#include "tests/platforms/doubles/include/boinc/boinc_api.h"

#include <cstdio>
#include <cstdlib>
#include <string>

static std::string read_file(const char *name) {
    std::string text(4096, '\0');
    FILE *file = std::fopen(name, "rb");
    text.resize(file ? std::fread(text.data(), 1, text.size(), file) : 0);
    if (file) std::fclose(file);
    return text;
}

static void write_file(const char *name, const std::string &text) {
    if (FILE *file = std::fopen(name, "wb")) {
        std::fputs(text.c_str(), file);
        std::fclose(file);
    }
}

static std::string element(const char *file, const std::string &tag, const char *otherwise) {
    std::string text = read_file(file);
    size_t start = text.find("<" + tag + ">");
    if (start == std::string::npos) return otherwise;
    start += tag.size() + 2;
    return text.substr(start, text.find('<', start) - start);
}

int boinc_init_options(BOINC_OPTIONS *options) {
    return options->direct_process_action;
}

int boinc_init_diagnostics(int /*flags*/) {
    return 0;
}

int boinc_is_standalone(void) {
    return read_file("init_data.xml").empty();
}

int boinc_get_init_data(APP_INIT_DATA &data) {
    auto field = [](const char *tag, const char *otherwise) {
        return element("init_data.xml", tag, otherwise);
    };
    data.gpu_device_num = std::stoi(field("gpu_device_num", "-1"));
    data.gpu_opencl_dev_index = std::stoi(field("gpu_opencl_dev_index", "-1"));
    data.client_pid = std::stoi(field("client_pid", "0"));
    data.ncpus = std::stod(field("ncpus", "0"));
    std::snprintf(data.gpu_type, sizeof data.gpu_type, "%s", field("gpu_type", "").c_str());
    std::snprintf(data.project_dir, sizeof data.project_dir, "%s", field("project_dir", "").c_str());
    return 0;
}

int boinc_resolve_filename(const char *name, char *path, int room) {
    std::snprintf(path, room, "%s", element(name, "soft_link", name).c_str());
    return 0;
}

int boinc_get_status(BOINC_STATUS *status) {
    std::string order = read_file("order");
    *status = {0, order == "suspend", order == "quit", order == "abort"};
    return 0;
}

int boinc_fraction_done(double fraction) {
    write_file("fraction_done", std::to_string(fraction));
    return 0;
}

int boinc_time_to_checkpoint(void) {
    return read_file("order") == "checkpoint";
}

int boinc_checkpoint_completed(void) {
    return 0;
}

void boinc_web_graphics_url(char *url) { // NOLINT(readability-non-const-parameter)
    write_file("web_graphics_url", url);
}

int boinc_finish_message(int status, const char *message, bool /*is_notice*/) {
    write_file("boinc_finish_called", std::to_string(status) + "\n" + message + "\n");
    std::exit(status);
}

int boinc_finish(int status) {
    return boinc_finish_message(status, "", false);
}

int boinc_temporary_exit(int seconds, const char *reason) {
    write_file("boinc_temporary_exit", std::to_string(seconds) + "\n" + reason + "\n");
    std::exit(0);
}
