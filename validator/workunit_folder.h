// Finds the workunit that a result answers.
#pragma once

#include "workunits/workunit.h"

// NAME comes from the result's path if that is an upload's, and only otherwise from `stated_name`, which is
// the result's own word.
//
// Reads NAME.wu or NAME, perhaps with .gz, from the folder or one of its own folders, as in a BOINC download
// tree. ERROR_INPUT means that the result is at fault; all else is ERROR_SYSTEM.
bool read_workunit_of(const char *result_path, const char *stated_name, const char *folder,
                      Workunit *workunit, Error *error);
