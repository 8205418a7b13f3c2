if WITH_BENCH
check_PROGRAMS += tests/gpu/paths_test
endif

if HAVE_CUDA
check_PROGRAMS += tests/gpu/rounding_test
tests_gpu_rounding_test_SOURCES = tests/gpu/rounding_test.c $(TRUE_NODE_SOURCES)
tests_gpu_rounding_test_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_gpu_rounding_test_LDADD = $(CUDA_SCREEN_LIBS) $(SEARCH_LIBS) $(CMOCKA_LIBS)
endif
