noinst_LIBRARIES += libbase.a
libbase_a_SOURCES =
libbase_a_SOURCES += base/clock.c base/clock.h
libbase_a_SOURCES += base/error.c base/error.h
libbase_a_SOURCES += base/memory.c base/memory.h
