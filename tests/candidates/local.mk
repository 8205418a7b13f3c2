check_PROGRAMS += tests/candidates/tone_test
