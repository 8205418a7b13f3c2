libcli_a_SOURCES += cli/candidates.c cli/candidates.h cli/candidates_dat.c cli/refine.c cli/report.c
CLI_LIBS += $(SQLITE_LIBS)
