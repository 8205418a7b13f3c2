check_PROGRAMS += tests/report/groups_test
check_PROGRAMS += tests/report/tone_test
