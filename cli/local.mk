bin_PROGRAMS += starsift
starsift_SOURCES = cli/main.c
starsift_LDADD = $(CLI_LIBS)

# The commands are a library, which unit tests link too.
noinst_LIBRARIES += libcli.a
CLI_LIBS = libcli.a $(CANDIDATES_LIBS) $(RECORDINGS_LIBS) libvalidator.a libengine.a
CLI_LIBS += $(CPU_SCREEN_LIBS) $(OPENCL_SCREEN_LIBS) $(CUDA_SCREEN_LIBS) $(SEARCH_LIBS) $(JANSSON_LIBS)

libcli_a_SOURCES = cli/command.h
libcli_a_SOURCES += cli/arguments.c cli/arguments.h
libcli_a_SOURCES += cli/commands.c cli/commands.def cli/commands.h
libcli_a_SOURCES += cli/complain.c cli/complain.h
libcli_a_SOURCES += cli/help.c cli/help.h
libcli_a_SOURCES += cli/progress.c cli/progress.h
libcli_a_SOURCES += cli/records.c cli/records.h
libcli_a_SOURCES += cli/screens.c cli/screens.h
libcli_a_SOURCES += cli/signal_table.c cli/signal_table.h

libcli_a_SOURCES += cli/audit.c cli/compare.c
libcli_a_SOURCES += cli/inspect.c cli/inspect/listings.h
libcli_a_SOURCES += cli/inspect/annotations.c cli/inspect/annotations.h
libcli_a_SOURCES += cli/inspect/result_listing.c cli/inspect/workunit_listing.c
libcli_a_SOURCES += cli/run.c
libcli_a_SOURCES += cli/run/findings.c cli/run/findings.h
libcli_a_SOURCES += cli/run/jobs.c cli/run/jobs.h
libcli_a_SOURCES += cli/synth.c cli/injection_text.c cli/injection_text.h

if WITH_RECORDINGS
include cli/commands-split.mk
libcli_a_SOURCES += cli/scan.c cli/scan/scan.h cli/scan/conclude.c cli/scan/search.c
libcli_a_SOURCES += cli/scan/folder.c cli/scan/folder.h
libcli_a_SOURCES += cli/scan/inventory.c cli/scan/inventory.h
libcli_a_SOURCES += cli/scan/pace.c cli/scan/pace.h
endif
include cli/commands-candidates.mk
if WITH_BENCH
include cli/commands-bench.mk
endif
