check_PROGRAMS += tests/recordings/names_test
check_PROGRAMS += tests/recordings/splitter_test
