// A BOINC server's files: the results that volunteers upload, and the workunits that they answer.
#pragma once

#include <limits.h>

#include "workunits/workunit.h"

enum { JOB_NAME_SIZE = 256 };

// BOINC calls an upload NAME_REPLICA_rNUMBER_0 after its workunit, and a volunteer has no say in that.
// False if the file's name has another form.
bool workunit_name_of_upload(const char *path, char name[JOB_NAME_SIZE]);

// Whether the file is missing from a folder that exists. A missing folder may be a disk that is not mounted.
bool upload_is_lost(const char *path);

// Looks for NAME.wu or NAME, perhaps with .gz, in the folder and in its own folders, as in a BOINC download
// tree. ERROR_INPUT means that it is not there, and ERROR_SYSTEM that it might be.
bool find_workunit(const char *folder, const char *name, char path[PATH_MAX], Error *error);

// Finds and reads a result's workunit. NAME comes from the result's path if that is an upload's, and only
// otherwise from `stated_name`, which is the result's own word. ERROR_INPUT means that the result is at
// fault.
bool read_workunit_of(const char *result_path, const char *stated_name, const char *folder,
                      Workunit *workunit, Error *error);
