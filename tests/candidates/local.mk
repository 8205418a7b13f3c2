check_PROGRAMS += tests/candidates/tone_test
check_PROGRAMS += tests/candidates/json_test
check_PROGRAMS += tests/candidates/thumbnail_test
