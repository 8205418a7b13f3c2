# tests/AREA/NAME_test.c is a cmocka program, listed in tests/AREA/local.mk as
#     check_PROGRAMS += tests/AREA/NAME_test
# It links every library unless it has an _LDADD of its own. pytest finds and runs it.
LDADD = $(CLI_LIBS) $(CMOCKA_LIBS)

.PHONY: unit-tests
unit-tests: $(check_PROGRAMS)

check-local:
	cd $(srcdir) && STARSIFT_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 $(PYTEST) -q $(PYTEST_FLAGS)

include tests/boinc/local.mk
include tests/cli/local.mk
include tests/client/local.mk
include tests/dsp/local.mk
include tests/fuzz/local.mk
include tests/screens/local.mk
include tests/tracks/local.mk
include tests/base/local.mk
include tests/workunits/local.mk
include tests/validator/local.mk
include tests/gpu/local.mk
include tests/opencl/local.mk
include tests/engine/local.mk
if WITH_RECORDINGS
include tests/recordings/local.mk
endif
include tests/candidates/local.mk
