noinst_LIBRARIES += libcpu.a
libcpu_a_SOURCES =
libcpu_a_SOURCES += client/cpu/cpu_screen.h
