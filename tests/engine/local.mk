check_PROGRAMS += tests/engine/batch_test
