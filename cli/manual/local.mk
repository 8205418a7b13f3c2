# A cross build cannot run the writer, and goes without these two. docs/ is installed either way.
if !CROSS_COMPILING
noinst_PROGRAMS += cli/manual/write-manual
cli_manual_write_manual_SOURCES = cli/manual/main.c cli/manual/writers.h
cli_manual_write_manual_SOURCES += cli/manual/completion.c cli/manual/man_page.c
cli_manual_write_manual_LDADD = $(CLI_LIBS)

nodist_man1_MANS = starsift.1
completiondir = $(datadir)/bash-completion/completions
nodist_completion_DATA = cli/manual/starsift
CLEANFILES += starsift.1 cli/manual/starsift

starsift.1: cli/manual/write-manual$(EXEEXT)
	$(AM_V_GEN)cli/manual/write-manual man >$@.new && mv $@.new $@

cli/manual/starsift: cli/manual/write-manual$(EXEEXT)
	$(AM_V_GEN)cli/manual/write-manual bash >$@.new && mv $@.new $@
endif
