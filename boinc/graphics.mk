# The live page shares the report's style, charts and figures.
LIVE = $(srcdir)/boinc/graphics
LIVE_CSS = $(PAGE)/page.css $(LIVE)/live.css
LIVE_JS = $(PAGE)/text.js $(PAGE)/chart.js $(PAGE)/figures.js $(LIVE)/sky.js $(LIVE)/live.js

if HAVE_BOINC
libapplication_a_SOURCES += boinc/graphics.c boinc/graphics.h boinc/graphics/parts.c boinc/graphics/parts.h
nodist_libapplication_a_SOURCES = boinc/graphics/embedded.c
endif

boinc/graphics/embedded.c: $(srcdir)/report/embed.sh $(LIVE)/live.html $(LIVE_CSS) $(LIVE_JS)
	$(AM_V_GEN)$(MKDIR_P) boinc/graphics && { $(EMBED) live_page $(LIVE)/live.html && \
	    $(EMBED) live_style $(LIVE_CSS) && $(EMBED) live_script $(LIVE_JS); } >$@.tmp && mv $@.tmp $@

CLEANFILES += boinc/graphics/embedded.c
EXTRA_DIST += boinc/graphics/live.css boinc/graphics/live.html boinc/graphics/live.js boinc/graphics/sky.js

# Each PNG is its SVG through `rsvg-convert`, and bears the name under which BOINC's manager looks for it.
EXTRA_DIST += boinc/graphics/pictures
