check_PROGRAMS += tests/cli/arguments_test
check_PROGRAMS += tests/cli/handoff_test
check_PROGRAMS += tests/cli/lost_device_test
