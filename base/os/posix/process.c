#include "base/os/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/os/files.h"

// Each stand-in is open the wrong way round, so that using it fails as it would have.
void process_start(void) {
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0) open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void process_end_now(int status) {
    _exit(status);
}

static atomic_bool interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

static void catch_unless_ignored(int number) {
    struct sigaction before, noting = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &noting, NULL);
}

void interrupts_catch(void) {
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
}

bool interrupt_has_come(void) {
    return interrupted;
}

int parent_process_id(void) {
    return getppid();
}

bool process_has_ended(int id) {
    return id > 0 && kill(id, 0) != 0 && errno == ESRCH;
}

char *program_beside_this(const char *name) {
    char *self = path_follow_links("/proc/self/exe");
    char *path = self ? allocate_text(&(Error){0}, "%.*s%s", path_folder_length(self), self, name) : NULL;
    free(self);
    if (path && access(path, X_OK) == 0) return path;
    free(path);
    return NULL;
}

static int spawn(const char *const *words, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int cause = posix_spawn(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool program_run(const char *const *words, char *output, size_t room, Error *error) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot run %s: %s", words[0], strerror(errno));
    pid_t child;
    int cause = spawn(words, ends[1], &child);
    close(ends[1]);
    size_t used = 0;
    for (ssize_t count; (count = read(ends[0], output + used, room - 1 - used)) > 0;) used += (size_t)count;
    output[used] = '\0';
    close(ends[0]);
    if (cause) return FAIL(error, ERROR_SYSTEM, "cannot run %s: %s", words[0], strerror(cause));
    waitpid(child, &status, 0);
    return status == 0 || FAIL(error, ERROR_SYSTEM, "%s failed", words[0]);
}

void *library_open(const char *name) {
    return dlopen(name, RTLD_LAZY);
}

void *library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

// glibc 2.17 has no getrandom.
bool random_seed(uint64_t *seed, Error *error) {
    FILE *source = fopen("/dev/urandom", "rbe");
    bool drawn = source && fread(seed, sizeof *seed, 1, source) == 1;
    if (!drawn) error_set(error, ERROR_SYSTEM, "cannot draw a random number: %s", strerror(errno));
    if (source) fclose(source);
    return drawn;
}

void host_name(char *name, size_t room) {
    memset(name, 0, room);
    gethostname(name, room - 1);
}

static bool read_line(const char *path, char *line, int room) {
    FILE *file = fopen(path, "re");
    bool found = file && fgets(line, room, file);
    if (file) fclose(file);
    return found;
}

// The process's control group is limited by each of those that hold it.
uint64_t usable_memory(void) {
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    char group[PATH_MAX], path[2 * PATH_MAX], limit[32];
    if (!read_line("/proc/self/cgroup", group, sizeof group) || strncmp(group, "0::", 3) != 0) return bytes;
    for (char *end = strchr(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + 3);
        uint64_t most = read_line(path, limit, sizeof limit) ? strtoull(limit, NULL, 10) : 0;
        if (most && most < bytes) bytes = most;
    }
    return bytes;
}

void advise_huge_pages(void *memory, size_t bytes) {
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
}
