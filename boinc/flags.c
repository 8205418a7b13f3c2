#include "boinc/flags.h"

#include <stddef.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "engine/screens.h"

#define NO_FIELD SIZE_MAX

typedef struct {
    const char *name;
    size_t field;    // the offset of an int in Flags
    int least, most; // of its value; it takes none if `most` is 0
    const char *help;
} Flag;

static const Flag known_flags[] = {
    {"backend", offsetof(Flags, backend), BACKEND_AUTO + 1, BACKEND_CPU, "where to search: " BACKEND_NAMES},
    {"device", offsetof(Flags, device), 0, 1023, "search on GPU N, unless the client assigns one"},
    {"nthreads", offsetof(Flags, threads), 1, MAX_THREADS,
     "use N CPU threads, unless the client grants a number (default 1)"},
    {"checkpoint-every", offsetof(Flags, checkpoint_seconds), 0, 86400,
     "save every N seconds (default: when the client asks, or 60)"},
    {"standalone", offsetof(Flags, standalone), 0, 0, "do not look for a client"},
    {"nographics", NO_FIELD, 0, 0, "accepted for benchmark scripts"},
    {"verbose", offsetof(Flags, verbosity), 0, 0, "log progress too"},
    {"v", offsetof(Flags, verbosity), 0, 1000000, "the same, unless N is 0"},
    {"version", offsetof(Flags, version), 0, 0, "print the version, then search if there is a workunit"},
    {"help", offsetof(Flags, help), 0, 0, "print this"},
};

static const Flag *find_flag(const char *word) {
    const char *name = word + (word[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    for (const Flag *flag = known_flags; flag < known_flags + COUNT_OF(known_flags); flag++)
        if (strlen(flag->name) == length && strncmp(flag->name, name, length) == 0) return flag;
    return NULL;
}

static bool is_flag(const char *word) {
    return word[0] == '-' && !(word[1] >= '0' && word[1] <= '9');
}

static bool names_a_backend(const Flag *flag) {
    return flag->field == offsetof(Flags, backend);
}

static bool choose_backend(const char *name, Flags *flags, Error *error) {
    for (BackendId id = BACKEND_AUTO + 1; id < BACKEND_END; id++)
        if (strcmp(name, BACKENDS[id].name) == 0) flags->backend = (int)id;
    return flags->backend != BACKEND_AUTO || strcmp(name, "auto") == 0 ||
           FAIL(error, ERROR_SYSTEM, "--backend takes %s, not \"%s\"", BACKEND_NAMES, name);
}

static bool apply(const Flag *flag, const char *value, Flags *flags, Error *error) {
    if (names_a_backend(flag)) return choose_backend(value, flags, error);
    uint64_t number = 1;
    if (flag->most && !(text_to_unsigned(value, &number) && number >= (uint64_t)flag->least &&
                        number <= (uint64_t)flag->most))
        return FAIL(error, ERROR_SYSTEM, "--%s takes a whole number from %d to %d, not \"%s\"", flag->name,
                    flag->least, flag->most, value);
    if (flag->field != NO_FIELD) *(int *)((char *)flags + flag->field) = (int)number;
    return true;
}

static const char *value_of(const char *word, const char *next_word) {
    const char *equals = strchr(word, '=');
    if (equals) return equals + 1;
    return next_word && !is_flag(next_word) ? next_word : "";
}

bool flags_parse(int argc, char **argv, Flags *flags, Error *error) {
    *flags = (Flags){.device = NOT_GIVEN, .threads = NOT_GIVEN, .checkpoint_seconds = NOT_GIVEN};
    bool valid = true, may_be_value = false;
    for (int i = 1; i < argc; i++) {
        if (may_be_value && !is_flag(argv[i])) continue;
        const Flag *flag = is_flag(argv[i]) ? find_flag(argv[i]) : NULL;
        if (flag)
            valid &= apply(flag, value_of(argv[i], argv[i + 1]), flags, error);
        else if (flags->strange_count < MOST_STRANGE_FLAGS)
            flags->strange[flags->strange_count++] = argv[i];
        may_be_value = !flag || flag->most;
    }
    return valid;
}

void flags_print_help(FILE *stream) {
    fputs("Usage: starsift-boinc [FLAG]...\n\n"
          "Searches work_unit.sah and writes result.sah, under a BOINC client or alone.\n"
          "Flags take one dash or two. Unknown ones get a warning.\n\n",
          stream);
    for (const Flag *flag = known_flags; flag < known_flags + COUNT_OF(known_flags); flag++) {
        int used = fprintf(stream, "  --%s%s", flag->name,
                           names_a_backend(flag) ? " NAME"
                           : flag->most          ? " N"
                                                 : "");
        fprintf(stream, "%*s%s\n", 24 - used, "", flag->help);
    }
    fputs("\nExample:\n  cp sky.wu work_unit.sah && starsift-boinc --standalone --nthreads 4\n", stream);
}
