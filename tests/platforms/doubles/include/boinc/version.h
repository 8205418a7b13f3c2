#pragma once

#define BOINC_VERSION_STRING "7.20.5"
