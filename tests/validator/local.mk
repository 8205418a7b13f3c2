check_PROGRAMS += tests/validator/audit_test
check_PROGRAMS += tests/validator/signal_index_test
