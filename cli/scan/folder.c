#include "cli/scan/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/output_file.h"

static char *path_in(const char *folder, const char *name, Error *error) {
    return allocate_text(error, "%s%s%s", folder, folder_separator(folder), name);
}

bool scan_folder_open(ScanFolder *folder, const char *root, bool keeps_all, Error *error) {
    *folder = (ScanFolder){
        .root = root,
        .results = path_in(root, "results/", error),
        .workunits = path_in(root, "workunits/", error),
        .candidates = path_in(root, "candidates.csv", error),
        .report = path_in(root, "report.html", error),
        .keeps_all = keeps_all,
    };
    pthread_mutex_init(&folder->lock, NULL);
    if (!folder->results || !folder->workunits || !folder->candidates || !folder->report ||
        !folder_create(folder->results, error) || !folder_create(folder->workunits, error))
        return false;
    output_file_sweep(folder->results);
    output_file_sweep(folder->workunits);
    output_file_sweep(folder->report);
    return output_file_check(folder->candidates, error) && output_file_check(folder->report, error);
}

void scan_folder_close(ScanFolder *folder) {
    if (!folder->root) return;
    pthread_mutex_destroy(&folder->lock);
    free(folder->results);
    free(folder->workunits);
    free(folder->candidates);
    free(folder->report);
}

char *scan_folder_path(const ScanFolder *folder, ScanFile file, const char *name, Error *error) {
    static const char *const suffixes[] = {
        [RESULT_FILE] = "sah", [THUMBNAIL_FILE] = "pgm", [WORKUNIT_FILE] = "wu"};
    return allocate_text(error, "%s%s.%s", file == WORKUNIT_FILE ? folder->workunits : folder->results, name,
                         suffixes[file]);
}

void scan_folder_remove(const ScanFolder *folder, ScanFile file, const char *name) {
    char *path = scan_folder_path(folder, file, name, &(Error){0});
    if (path) unlink(path);
    free(path);
}

bool scan_folder_store(const ScanFolder *folder, const Workunit *workunit, Error *error) {
    char *path = scan_folder_path(folder, WORKUNIT_FILE, workunit->header.name, error);
    bool stored = path && workunit_write(path, workunit, error);
    free(path);
    return stored;
}

bool scan_folder_offer(ScanFolder *folder, const Workunit *workunit, double worth, Error *error) {
    if (folder->keeps_all) return scan_folder_store(folder, workunit, error);
    pthread_mutex_lock(&folder->lock);
    KeptWorkunit *least = folder->kept;
    for (KeptWorkunit *kept = folder->kept; kept < folder->kept + COUNT_OF(folder->kept); kept++)
        if (kept->worth < least->worth) least = kept;
    bool stored = true;
    if (worth > least->worth) {
        if (least->worth > 0) scan_folder_remove(folder, WORKUNIT_FILE, least->name);
        memcpy(least->name, workunit->header.name, sizeof least->name);
        least->worth = worth;
        stored = scan_folder_store(folder, workunit, error);
    }
    pthread_mutex_unlock(&folder->lock);
    return stored;
}
