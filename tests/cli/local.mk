check_PROGRAMS += tests/cli/arguments_test
