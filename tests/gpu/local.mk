if WITH_BENCH
check_PROGRAMS += tests/gpu/paths_test
endif
