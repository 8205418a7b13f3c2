check_PROGRAMS += tests/candidates/groups_test
check_PROGRAMS += tests/candidates/tone_test
