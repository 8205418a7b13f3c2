DSP_TEST_LIBS = libdsp.a libbase.a -lm $(CMOCKA_LIBS)

check_PROGRAMS += tests/dsp/functions_test
tests_dsp_functions_test_LDADD = $(DSP_TEST_LIBS)

check_PROGRAMS += tests/dsp/transforms_test
tests_dsp_transforms_test_LDADD = $(DSP_TEST_LIBS)

check_PROGRAMS += tests/dsp/batch_fft_test
tests_dsp_batch_fft_test_LDADD = $(DSP_TEST_LIBS)
