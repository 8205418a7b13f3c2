#pragma once

#define EXIT_ABORTED_BY_CLIENT 194
