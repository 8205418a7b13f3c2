# Each folder describes itself in its local.mk.

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wundef
if WERROR
WARNINGS += -Werror
endif

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
AM_CPPFLAGS += $(ZLIB_CFLAGS) $(FFTW_CFLAGS) $(JANSSON_CFLAGS) $(ARCHIVE_CFLAGS) $(SQLITE_CFLAGS)
AM_CPPFLAGS += $(ERFA_CFLAGS) $(CMOCKA_CFLAGS)
# Results are the same bytes everywhere only if no compiler fuses a multiply with an add.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=c++17 -pthread $(WARNINGS)
AM_LDFLAGS = -Wl,--as-needed

bin_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
noinst_PROGRAMS =
EXTRA_DIST =
CLEANFILES =

# What to link, from the bottom layer up.
FORMAT_LIBS = libworkunits.a libdsp.a libbase.a $(ZLIB_LIBS) -lm
SEARCH_LIBS = libclient.a $(FORMAT_LIBS)
CPU_SCREEN_LIBS = libcpu.a
CUDA_SCREEN_LIBS = libgpu.a $(CUDA_LIBS)

include base/local.mk
include dsp/local.mk
include workunits/local.mk
if WITH_RECORDINGS
RECORDINGS_LIBS = librecordings.a $(JANSSON_LIBS) $(ARCHIVE_LIBS)
include recordings/local.mk
endif
include client/local.mk
include client/cpu/local.mk
include gpu/local.mk
include gpu/opencl/local.mk
include engine/local.mk
include validator/local.mk
CANDIDATES_LIBS = libreport.a libcandidates.a $(ERFA_LIBS) $(SQLITE_LIBS)
include candidates/local.mk
include report/local.mk
include boinc/local.mk
include boinc/project/local.mk
include cli/local.mk
include cli/manual/local.mk
include yardstick/local.mk
include tests/local.mk

EXTRA_DIST += .clang-format .clang-tidy LICENSE README.md docs pyproject.toml quickstart scripts tests

# Whole folders are distributed, and with them whatever a build in the source tree left there.
dist-hook:
	chmod -R u+w '$(distdir)'
	find '$(distdir)' \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' -o -name '*_test' \) \
	    -prune -exec rm -rf {} +

# The pages link to each other, so they keep their layout.
MANUAL = LICENSE README.md $(patsubst $(srcdir)/%,%,$(shell find $(srcdir)/docs -type f))

install-data-local:
	for page in $(MANUAL); do \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/$$(dirname $$page)" && \
	    $(INSTALL_DATA) "$(srcdir)/$$page" "$(DESTDIR)$(docdir)/$$page" || exit; \
	done

uninstall-local:
	for page in $(MANUAL); do rm -f "$(DESTDIR)$(docdir)/$$page"; done

# What clang-tidy needs to parse the sources from the top of the tree.
.PHONY: lint-flags
lint-flags:
	@echo -I. -I'$(abs_builddir)/include' -I'$(abs_builddir)' -D_GNU_SOURCE -DHAVE_CONFIG_H $(CUDA_CPPFLAGS) $(OPENCL_CPPFLAGS)
