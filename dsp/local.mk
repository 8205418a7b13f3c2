noinst_LIBRARIES += libdsp.a
libdsp_a_SOURCES = dsp/lanes.h dsp/sample.h
libdsp_a_SOURCES += dsp/dechirp.c dsp/dechirp.h
libdsp_a_SOURCES += dsp/elementary.c dsp/elementary.h
libdsp_a_SOURCES += dsp/fft.c dsp/fft.h
libdsp_a_SOURCES += dsp/gamma.c dsp/gamma.h
libdsp_a_SOURCES += dsp/random.h
libdsp_a_SOURCES += dsp/statistics.c dsp/statistics.h
