if HAVE_BOINC
check_PROGRAMS += tests/boinc/starsift-boinc-mock
tests_boinc_starsift_boinc_mock_SOURCES = boinc/main.c tests/boinc/mock_gpu.c gpu/opencl/absent.c
tests_boinc_starsift_boinc_mock_LDADD = libapplication.a $(APPLICATION_LIBS)
endif
