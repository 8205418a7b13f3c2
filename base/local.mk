noinst_LIBRARIES += libbase.a
libbase_a_SOURCES =
libbase_a_SOURCES += base/clock.c base/clock.h
libbase_a_SOURCES += base/error.c base/error.h
libbase_a_SOURCES += base/memory.c base/memory.h
libbase_a_SOURCES += base/input_file.c base/input_file.h
libbase_a_SOURCES += base/output_file.c base/output_file.h
libbase_a_SOURCES += base/text.c base/text.h
