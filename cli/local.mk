bin_PROGRAMS += starsift
starsift_SOURCES = cli/main.c
starsift_LDADD = $(CLI_LIBS)

# The commands are a library, which unit tests link too.
noinst_LIBRARIES += libcli.a
CLI_LIBS = libcli.a librecordings.a libvalidator.a
CLI_LIBS += $(CPU_SCREEN_LIBS) $(CUDA_SCREEN_LIBS) $(SEARCH_LIBS)
CLI_LIBS += $(JANSSON_LIBS) $(ARCHIVE_LIBS) $(PNG_LIBS)

libcli_a_SOURCES =
libcli_a_SOURCES += cli/arguments.c cli/arguments.h
libcli_a_SOURCES += cli/audit.c cli/compare.c
libcli_a_SOURCES += cli/command.h cli/commands.c cli/commands.def cli/commands.h
libcli_a_SOURCES += cli/complain.c cli/complain.h
libcli_a_SOURCES += cli/help.c cli/help.h
libcli_a_SOURCES += cli/screens.c cli/screens.h
libcli_a_SOURCES += cli/quick_exit.c cli/quick_exit.h
libcli_a_SOURCES += cli/signal_table.c cli/signal_table.h
libcli_a_SOURCES += cli/inspect.c cli/inspect/listings.h cli/inspect/records.c cli/inspect/records.h
libcli_a_SOURCES += cli/inspect/result_listing.c cli/inspect/workunit_listing.c
libcli_a_SOURCES += cli/synth.c cli/injection_text.c cli/injection_text.h
libcli_a_SOURCES += cli/run.c cli/run/options.h cli/run/prepare.c cli/run/search.c cli/run/task.h
libcli_a_SOURCES += cli/run/batch.c cli/run/batch.h cli/run/handoff.c cli/run/handoff.h
libcli_a_SOURCES += cli/run/clashes.c cli/run/clashes.h cli/run/jobs.c cli/run/jobs.h
libcli_a_SOURCES += cli/run/findings.c cli/run/findings.h cli/run/progress.c cli/run/progress.h
libcli_a_SOURCES += cli/run/interrupt.c cli/run/interrupt.h cli/run/opening.c cli/run/opening.h
libcli_a_SOURCES += cli/inspect/annotations.c cli/inspect/annotations.h
libcli_a_SOURCES += cli/split.c cli/split/flags.c cli/split/flags.h cli/split/forecast.c cli/split/forecast.h
libcli_a_SOURCES += cli/bench.c cli/bench/kernels.c cli/bench/sections.h cli/bench/slices.c cli/bench/workunits.c
libcli_a_SOURCES += cli/bench/sheet.c cli/bench/sheet.h cli/bench/trial.c cli/bench/trial.h
