check_PROGRAMS += tests/engine/batch_test
check_PROGRAMS += tests/engine/identity_test
