SCREEN_TEST_SOURCES = tests/screens/cases.c tests/screens/cases.h
SCREEN_TEST_SOURCES += tests/screens/reference.c tests/screens/reference.h
SCREEN_TEST_SOURCES += tests/screens/samples.c tests/screens/samples.h
SCREEN_TEST_SOURCES += tests/screens/subjects.c tests/screens/subjects.h
SCREEN_TEST_LIBS = $(CPU_SCREEN_LIBS) $(OPENCL_SCREEN_LIBS) $(CUDA_SCREEN_LIBS) $(SEARCH_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += tests/screens/stages_test
tests_screens_stages_test_SOURCES = tests/screens/stages_test.c $(SCREEN_TEST_SOURCES)
tests_screens_stages_test_LDADD = $(SCREEN_TEST_LIBS)

check_PROGRAMS += tests/screens/contract_test
tests_screens_contract_test_SOURCES = tests/screens/contract_test.c $(SCREEN_TEST_SOURCES)
tests_screens_contract_test_LDADD = $(SCREEN_TEST_LIBS)

check_PROGRAMS += tests/screens/sharing_test
tests_screens_sharing_test_SOURCES = tests/screens/sharing_test.c $(SCREEN_TEST_SOURCES)
tests_screens_sharing_test_LDADD = $(SCREEN_TEST_LIBS)

check_PROGRAMS += tests/screens/pulse_trains_test
tests_screens_pulse_trains_test_SOURCES = tests/screens/pulse_trains_test.c $(SCREEN_TEST_SOURCES)
tests_screens_pulse_trains_test_LDADD = $(SCREEN_TEST_LIBS)

check_PROGRAMS += tests/screens/rounding_test
TRUE_NODE_SOURCES = tests/screens/true_node.c tests/screens/true_node.h
tests_screens_rounding_test_SOURCES = tests/screens/rounding_test.c $(TRUE_NODE_SOURCES)
tests_screens_rounding_test_LDADD = $(CPU_SCREEN_LIBS) $(SEARCH_LIBS) $(CMOCKA_LIBS)
