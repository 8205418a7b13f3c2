noinst_LIBRARIES += libopencl.a
OPENCL_SCREEN_LIBS = libopencl.a
libopencl_a_SOURCES = gpu/opencl/opencl_screen.h

# Each is one program, which the driver compiles at run time.
OPENCL_FILES = gpu/kernels/all.cl gpu/opencl/kernels/passes.cl gpu/opencl/kernels/gaussians.cl
OPENCL_FILES += gpu/opencl/kernels/segments.cl gpu/opencl/kernels/folds.cl gpu/opencl/kernels/long_folds.cl
EXTRA_DIST += gpu/opencl/embed.awk gpu/opencl/kernels

if HAVE_OPENCL
libopencl_a_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CPPFLAGS)
libopencl_a_SOURCES += gpu/opencl/opencl_screen.c
libopencl_a_SOURCES += gpu/opencl/cards.c gpu/opencl/cards.h
libopencl_a_SOURCES += gpu/opencl/library.c gpu/opencl/library.h
libopencl_a_SOURCES += gpu/opencl/opencl_device.c gpu/opencl/opencl_device.h
libopencl_a_SOURCES += gpu/opencl/programs.c gpu/opencl/programs.h
libopencl_a_SOURCES += gpu/opencl/self_test.c gpu/opencl/self_test.h
libopencl_a_SOURCES += gpu/opencl/spectra.c gpu/opencl/spectra.h
libopencl_a_SOURCES += gpu/opencl/stages.c gpu/opencl/stages.h
nodist_libopencl_a_SOURCES = gpu/opencl/sources.c
else
libopencl_a_SOURCES += gpu/opencl/absent.c
endif

gpu/opencl/sources.c: gpu/opencl/embed.awk
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(AWK) -v top='$(srcdir)' -v target=$@ -f $(srcdir)/gpu/opencl/embed.awk $(OPENCL_FILES) > $@.new
	@mv $@.new $@
-include gpu/opencl/sources.c.d
CLEANFILES += gpu/opencl/sources.c gpu/opencl/sources.c.d
