check_PROGRAMS += tests/checkpoint/checkpoint_test
tests_checkpoint_checkpoint_test_LDADD = $(SEARCH_LIBS) $(CMOCKA_LIBS)
