#include "validator/workunit_folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "validator/upload_name.h"

typedef struct {
    const char *folder, *name;
    char path[PATH_MAX];
    int trouble; // an errno that may have hidden the file
} Hunt;

static bool is_in(Hunt *hunt, const char *inner_folder) {
    static const char *const endings[] = {".wu", "", ".wu.gz", ".gz"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct stat status;
        int length = snprintf(hunt->path, sizeof hunt->path, "%s/%s/%s%s", hunt->folder, inner_folder,
                              hunt->name, endings[i]);
        if (length >= (int)sizeof hunt->path) continue;
        if (stat(hunt->path, &status) == 0) {
            if (S_ISREG(status.st_mode)) return true;
        } else if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) {
            hunt->trouble = errno;
        }
    }
    return false;
}

static bool find(Hunt *hunt) {
    if (is_in(hunt, ".")) return true;
    DIR *folder = opendir(hunt->folder);
    if (!folder) {
        hunt->trouble = errno;
        return false;
    }
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));)
        found = entry->d_name[0] != '.' && entry->d_type != DT_REG && is_in(hunt, entry->d_name);
    closedir(folder);
    return found;
}

bool read_workunit_of(const char *result_path, const char *stated_name, const char *folder,
                      Workunit *workunit, Error *error) {
    char upload_name[NAME_MAX + 1];
    bool named_by_server = workunit_name_of_upload(result_path, upload_name);
    Hunt hunt = {.folder = folder, .name = named_by_server ? upload_name : stated_name};
    if (!hunt.name[0] || hunt.name[0] == '.' || strchr(hunt.name, '/'))
        return FAIL(error, ERROR_INPUT, "'%s' cannot be the name of a workunit's file", hunt.name);

    if (!find(&hunt)) {
        if (hunt.trouble) return FAIL(error, ERROR_SYSTEM, "%s: %s", folder, strerror(hunt.trouble));
        return FAIL(error, named_by_server ? ERROR_SYSTEM : ERROR_INPUT, "there is no workunit '%s' in %s",
                    hunt.name, folder);
    }
    if (workunit_read(hunt.path, workunit, error)) return true;
    error->kind = ERROR_SYSTEM; // a damaged workunit is the server's to mend
    return false;
}
