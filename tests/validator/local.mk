check_PROGRAMS += tests/validator/audit_test
check_PROGRAMS += tests/validator/signal_index_test

if WITH_ASSIMILATOR
check_PROGRAMS += tests/validator/database_test
tests_validator_database_test_LDADD = libvalidator.a $(FORMAT_LIBS) $(SQLITE_LIBS) $(CMOCKA_LIBS)
endif
