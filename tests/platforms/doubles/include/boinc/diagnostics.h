#pragma once

#include <boinc/boinc_api.h>

#define BOINC_DIAG_DUMPCALLSTACKENABLED 1
