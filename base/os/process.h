// This process and others, where systems differ.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// First thing in main. A standard stream that was closed stays useless, but no file will take its number.
void process_start(void);

// Runs no exit handlers, not even a driver's, and flushes nothing.
_Noreturn void process_end_now(int status);

// From now on Ctrl-C and a request to terminate are only noted. One that was being ignored still is.
void interrupts_catch(void);
bool interrupt_has_come(void);

// 0 where the system does not keep track.
int parent_process_id(void);

// False in case of doubt.
bool process_has_ended(int id);

// The path of the program `name` if it lies beside the running one, else NULL. Release it with free().
char *program_beside_this(const char *name);

// Runs the program words[0] to its end, with no shell. `output` gets the first `room` - 1 bytes that it
// prints, and a zero. It must succeed. `words` ends with NULL, and none holds a quotation mark.
bool program_run(const char *const *words, char *output, size_t room, Error *error);

// A shared library, by path or by file name, which stays loaded. Both give NULL for what is not there.
#ifdef _WIN32
#define LIBRARY_FILE(stem, version) stem ".dll"
#else
#define LIBRARY_FILE(stem, version) "lib" stem ".so." version
#endif
void *library_open(const char *name);
void *library_symbol(void *library, const char *name);

// A number that nobody can foresee.
bool random_seed(uint64_t *seed, Error *error);

void host_name(char *name, size_t room);

// The bytes of physical memory, or fewer if a container or a batch system says so.
uint64_t usable_memory(void);

// Asks that untouched memory be backed by huge pages, where that takes no privilege.
void advise_huge_pages(void *memory, size_t bytes);
