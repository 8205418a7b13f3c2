# Figures from a workunit's samples. The BOINC application's live page links these too, so they may need no
# library but zlib.
noinst_LIBRARIES += libfigures.a
libfigures_a_SOURCES = $(FIGURE_SOURCES) candidates/gaussian_odds.c candidates/odds.c
libfigures_a_SOURCES += candidates/dedrift.c candidates/observation.c candidates/path.c
FIGURE_SOURCES =
FIGURE_SOURCES += report/curve.c report/curve.h
FIGURE_SOURCES += report/evidence.c report/evidence.h
FIGURE_SOURCES += report/json.c report/json.h
FIGURE_SOURCES += report/picture.c report/picture.h
FIGURE_SOURCES += report/strips.c report/strips.h
FIGURE_SOURCES += report/waterfall.c report/waterfall.h

noinst_LIBRARIES += libreport.a
libreport_a_SOURCES = $(FIGURE_SOURCES)
libreport_a_SOURCES += report/cards.c report/cards.h
libreport_a_SOURCES += report/embedded.h
libreport_a_SOURCES += report/page.c report/page.h
libreport_a_SOURCES += report/panels.c report/panels.h
libreport_a_SOURCES += report/thumbnail.c report/thumbnail.h

# The scripts are joined in this order, into one.
PAGE = $(srcdir)/report/page
PAGE_JS = $(PAGE)/text.js $(PAGE)/model.js $(PAGE)/chart.js $(PAGE)/maps.js $(PAGE)/table.js
PAGE_JS += $(PAGE)/figures.js $(PAGE)/cards.js $(PAGE)/main.js
PAGE_FILES = $(srcdir)/report/embed.sh $(PAGE)/page.html $(PAGE)/page.css $(PAGE_JS)
EMBED = $(SHELL) $(srcdir)/report/embed.sh

report/embedded.c: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) report && { echo '#include "report/embedded.h"' && \
	    $(EMBED) page_template $(PAGE)/page.html && $(EMBED) page_style $(PAGE)/page.css && \
	    $(EMBED) page_script $(PAGE_JS); } >$@.tmp && mv $@.tmp $@

nodist_libreport_a_SOURCES = report/embedded.c
CLEANFILES += report/embedded.c
EXTRA_DIST += $(PAGE_FILES)
