libcli_a_SOURCES += cli/refine.c cli/report.c
