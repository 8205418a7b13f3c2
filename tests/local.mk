# tests/AREA/NAME_test.c is a cmocka program, listed in tests/AREA/local.mk as
#     check_PROGRAMS += tests/AREA/NAME_test
# It links every library unless it has an _LDADD of its own. pytest finds and runs it.
LDADD = $(CLI_LIBS) $(CMOCKA_LIBS)

EXTRA_DIST += pyproject.toml tests/conftest.py tests/unit.h

include tests/cli/local.mk
