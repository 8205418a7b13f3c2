#include "base/os/process.h"

#include <stdatomic.h>
#include <windows.h>

#include <ntsecapi.h>

#include "base/folder.h"
#include "base/memory.h"

// Has the C library expand *.wu, which Windows' shells do not.
int _dowildcard = -1; // NOLINT(bugprone-reserved-identifier)

static UINT shell_code_page;

static void restore_console(void) {
    fflush(stdout);
    SetConsoleOutputCP(shell_code_page);
}

// The C library keeps descriptors 0 to 2 from other files by itself.
void process_start(void) {
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) _setmode(standard, O_BINARY);
    shell_code_page = GetConsoleOutputCP();
    if (shell_code_page && SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
}

void process_end_now(int status) {
    if (shell_code_page) SetConsoleOutputCP(shell_code_page);
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    _exit(status);
}

static atomic_bool interrupted;

// When the window is closed, the process ends as soon as this returns, and otherwise some seconds later.
static BOOL WINAPI note_interrupt(DWORD event) {
    interrupted = true;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

void interrupts_catch(void) {
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool interrupt_has_come(void) {
    return interrupted;
}

int parent_process_id(void) {
    return 0;
}

bool process_has_ended(int id) {
    if (id <= 0) return false;
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    if (!process) return GetLastError() == ERROR_INVALID_PARAMETER;
    bool ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return ended;
}

char *program_beside_this(const char *name) {
    char self[PATH_MAX] = "";
    GetModuleFileNameA(NULL, self, sizeof self - 1);
    char *path = allocate_text(&(Error){0}, "%.*s%s.exe", path_folder_length(self), self, name);
    if (path && access(path, F_OK) == 0) return path;
    free(path);
    return NULL;
}

// A program here gets one line and splits it itself.
static bool spawn(const char *const *words, HANDLE output, PROCESS_INFORMATION *child) {
    char line[2 * PATH_MAX];
    size_t used = 0;
    for (const char *const *word = words; *word && used < sizeof line; word++)
        used += (size_t)snprintf(line + used, sizeof line - used, "\"%s\" ", *word);
    STARTUPINFOA streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = output,
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    return used < sizeof line && SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
           CreateProcessA(words[0], line, NULL, NULL, TRUE, 0, NULL, NULL, &streams, child);
}

bool program_run(const char *const *words, char *output, size_t room, Error *error) {
    HANDLE source, sink;
    if (!CreatePipe(&source, &sink, NULL, 0)) return FAIL(error, ERROR_SYSTEM, "cannot run %s", words[0]);
    PROCESS_INFORMATION child;
    bool started = spawn(words, sink, &child);
    CloseHandle(sink);
    DWORD used = 0, count, status = 1;
    while (used < room - 1 && ReadFile(source, output + used, (DWORD)room - 1 - used, &count, NULL))
        used += count;
    output[used] = '\0';
    CloseHandle(source);
    if (!started) return FAIL(error, ERROR_SYSTEM, "cannot run %s", words[0]);
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return status == 0 || FAIL(error, ERROR_SYSTEM, "%s failed", words[0]);
}

// The working folder, which may hold anybody's files, is not searched.
void *library_open(const char *name) {
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void *library_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

bool random_seed(uint64_t *seed, Error *error) {
    return RtlGenRandom(seed, sizeof *seed) || FAIL(error, ERROR_SYSTEM, "cannot draw a random number");
}

void host_name(char *name, size_t room) {
    if (!GetComputerNameExA(ComputerNameDnsHostname, name, &(DWORD){(DWORD)room})) *name = '\0';
}

uint64_t usable_memory(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return memory.ullTotalPhys;
}

void advise_huge_pages(void *memory, size_t bytes) {
    (void)memory, (void)bytes;
}
