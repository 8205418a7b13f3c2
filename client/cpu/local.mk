noinst_LIBRARIES += libcpu.a
# A screen decides nothing, so it alone may fuse multiplies with adds.
libcpu_a_CFLAGS = $(AM_CFLAGS) -ffp-contract=fast
libcpu_a_SOURCES =
libcpu_a_SOURCES += client/cpu/bin_search.c client/cpu/bin_search.h
libcpu_a_SOURCES += client/cpu/cpu_screen.c client/cpu/cpu_screen.h
libcpu_a_SOURCES += client/cpu/thread_pool.c client/cpu/thread_pool.h
libcpu_a_SOURCES += client/cpu/job.c client/cpu/job.h
libcpu_a_SOURCES += client/cpu/kernels.h
libcpu_a_SOURCES += client/cpu/kernels/autocorrelation.h
libcpu_a_SOURCES += client/cpu/kernels/columns.h
libcpu_a_SOURCES += client/cpu/kernels/complex.h
libcpu_a_SOURCES += client/cpu/kernels/folding.h
libcpu_a_SOURCES += client/cpu/kernels/lanes.h
libcpu_a_SOURCES += client/cpu/kernels/spectrum.h
libcpu_a_SOURCES += client/cpu/kernels/table.h
libcpu_a_SOURCES += client/cpu/level_avx2.c
libcpu_a_SOURCES += client/cpu/level_avx512.c
libcpu_a_SOURCES += client/cpu/level_portable.c
libcpu_a_SOURCES += client/cpu/levels.c client/cpu/levels.h
libcpu_a_SOURCES += client/cpu/pulse_search.c client/cpu/pulse_search.h
libcpu_a_SOURCES += client/cpu/setup.c client/cpu/setup.h
libcpu_a_SOURCES += client/cpu/spectrum_search.c client/cpu/spectrum_search.h
libcpu_a_SOURCES += client/cpu/tables.c client/cpu/tables.h
libcpu_a_SOURCES += client/cpu/group_search.c client/cpu/group_search.h
libcpu_a_SOURCES += client/cpu/peak_search.c client/cpu/peak_search.h
libcpu_a_SOURCES += client/cpu/schedule.c client/cpu/schedule.h
libcpu_a_SOURCES += client/cpu/kernels/cells.h client/cpu/kernels/lags.h
