noinst_LIBRARIES += libreport.a
libreport_a_SOURCES =
libreport_a_SOURCES += report/curve.c report/curve.h
libreport_a_SOURCES += report/embedded.h
libreport_a_SOURCES += report/evidence.c report/evidence.h
libreport_a_SOURCES += report/json.c report/json.h
libreport_a_SOURCES += report/overview.c report/overview.h
libreport_a_SOURCES += report/page.c report/page.h
libreport_a_SOURCES += report/picture.c report/picture.h
libreport_a_SOURCES += report/waterfall.c report/waterfall.h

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
