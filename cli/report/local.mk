libcli_a_SOURCES += cli/refine.c
libcli_a_SOURCES += cli/refine/lines.c cli/refine/lines.h
libcli_a_SOURCES += cli/refine/observation.c cli/refine/observation.h
libcli_a_SOURCES += cli/refine/tone.c cli/refine/tone.h

libcli_a_SOURCES += cli/report.c
libcli_a_SOURCES += cli/report/catalogue.c cli/report/catalogue.h
libcli_a_SOURCES += cli/report/curve.c cli/report/curve.h
libcli_a_SOURCES += cli/report/embedded.h
libcli_a_SOURCES += cli/report/evidence.c cli/report/evidence.h
libcli_a_SOURCES += cli/report/gaussian_odds.c cli/report/gaussian_odds.h
libcli_a_SOURCES += cli/report/groups.c cli/report/groups.h
libcli_a_SOURCES += cli/report/json.c cli/report/json.h
libcli_a_SOURCES += cli/report/odds.c cli/report/odds.h
libcli_a_SOURCES += cli/report/overview.c cli/report/overview.h
libcli_a_SOURCES += cli/report/page.c cli/report/page.h
libcli_a_SOURCES += cli/report/picture.c cli/report/picture.h
libcli_a_SOURCES += cli/report/waterfall.c cli/report/waterfall.h

# The scripts are joined in this order, into one.
PAGE = $(srcdir)/cli/report/page
PAGE_JS = $(PAGE)/text.js $(PAGE)/model.js $(PAGE)/chart.js $(PAGE)/maps.js $(PAGE)/table.js
PAGE_JS += $(PAGE)/figures.js $(PAGE)/cards.js $(PAGE)/main.js
PAGE_FILES = $(srcdir)/cli/report/embed.sh $(PAGE)/page.html $(PAGE)/page.css $(PAGE_JS)
EMBED = $(SHELL) $(srcdir)/cli/report/embed.sh

cli/report/embedded.c: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) cli/report && { echo '#include "cli/report/embedded.h"' && \
	    $(EMBED) page_template $(PAGE)/page.html && $(EMBED) page_style $(PAGE)/page.css && \
	    $(EMBED) page_script $(PAGE_JS); } >$@.tmp && mv $@.tmp $@

nodist_libcli_a_SOURCES = cli/report/embedded.c
CLEANFILES += cli/report/embedded.c
EXTRA_DIST += $(PAGE_FILES)
