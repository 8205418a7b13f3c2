// The page of a folder of results.
#pragma once

#include "report/page.h"

// Workunits are looked for beside the results if `workunit_folder` is NULL. `page` gives the path and the
// number of figures. A bad file is complained of and left out; the rest is written, and the error is then
// empty.
bool overview_write(const char *workunit_folder, const char *result_folder, Page page,
                    void (*complain)(const Error *), Error *error);
