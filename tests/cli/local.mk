check_PROGRAMS += tests/cli/arguments_test
if WITH_RECORDINGS
check_PROGRAMS += tests/cli/pace_test
endif
