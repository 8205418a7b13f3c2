CLIENT_TEST_LIBS = $(SEARCH_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += tests/client/plan_test
tests_client_plan_test_LDADD = $(CLIENT_TEST_LIBS)

check_PROGRAMS += tests/client/stages_test
tests_client_stages_test_LDADD = $(CLIENT_TEST_LIBS)

check_PROGRAMS += tests/client/science_test
tests_client_science_test_SOURCES = tests/client/science_test.c tests/client/desk.c tests/client/desk.h
tests_client_science_test_LDADD = $(CLIENT_TEST_LIBS)

check_PROGRAMS += tests/client/sift_test
tests_client_sift_test_SOURCES = tests/client/sift_test.c tests/client/desk.c tests/client/desk.h
tests_client_sift_test_LDADD = $(CLIENT_TEST_LIBS)

check_PROGRAMS += tests/client/search_test
tests_client_search_test_SOURCES = tests/client/search_test.c tests/client/oracle.c tests/client/oracle.h
tests_client_search_test_SOURCES += tests/client/replay_screen.c tests/client/replay_screen.h
tests_client_search_test_LDADD = $(CLIENT_TEST_LIBS)

check_PROGRAMS += tests/client/checkpoint_test
tests_client_checkpoint_test_LDADD = $(CLIENT_TEST_LIBS)

check_PROGRAMS += tests/client/shared_bounds_test
tests_client_shared_bounds_test_LDADD = $(CLIENT_TEST_LIBS)
