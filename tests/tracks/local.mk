check_PROGRAMS += tests/tracks/sums_test
tests_tracks_sums_test_SOURCES = tests/tracks/sums_test.c tests/screens/subjects.c tests/screens/subjects.h
tests_tracks_sums_test_LDADD = $(SCREEN_TEST_LIBS)

check_PROGRAMS += tests/tracks/search_test
tests_tracks_search_test_LDADD = $(CLIENT_TEST_LIBS)
