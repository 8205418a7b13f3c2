noinst_LIBRARIES += libdsp.a
libdsp_a_SOURCES =
libdsp_a_SOURCES += dsp/sample.h
