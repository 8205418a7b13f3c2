// The folder that a scan fills: every result, and the few workunits that may be needed as evidence.
#pragma once

#include <pthread.h>

#include "candidates/survey.h"
#include "workunits/workunit.h"

typedef enum { RESULT_FILE, THUMBNAIL_FILE, WORKUNIT_FILE, SCAN_FILES } ScanFile;

typedef struct {
    char name[sizeof((Header *)0)->name];
    double worth;
} KeptWorkunit;

typedef struct {
    const char *root;
    char *results, *workunits, *candidates, *report; // paths
    bool keeps_all;
    pthread_mutex_t lock;
    KeptWorkunit kept[MOST_WORKUNITS_KEPT];
} ScanFolder;

// Makes it if need be, and sweeps up after a kill. Close it even after a failure.
bool scan_folder_open(ScanFolder *folder, const char *root, bool keeps_all, Error *error);
void scan_folder_close(ScanFolder *folder);

// One of the files of the workunit with that name. Release it with free().
char *scan_folder_path(const ScanFolder *folder, ScanFile file, const char *name, Error *error);
void scan_folder_remove(const ScanFolder *folder, ScanFile file, const char *name);
bool scan_folder_store(const ScanFolder *folder, const Workunit *workunit, Error *error);

// Stores a workunit if it is among the worthiest so far, in place of the least. Any thread may call it.
bool scan_folder_offer(ScanFolder *folder, const Workunit *workunit, double worth, Error *error);
