check_PROGRAMS += tests/gpu/paths_test
