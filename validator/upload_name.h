// BOINC calls an upload NAME_REPLICA_rNUMBER_0 after its workunit, and a volunteer has no say in that.
#pragma once

#include <limits.h>
#include <stdbool.h>

// False if the file's name has another form.
bool workunit_name_of_upload(const char *path, char name[NAME_MAX + 1]);
