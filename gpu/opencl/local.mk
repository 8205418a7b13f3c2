noinst_LIBRARIES += libopencl.a
OPENCL_SCREEN_LIBS = libopencl.a
libopencl_a_SOURCES = gpu/opencl/opencl_screen.h gpu/opencl/absent.c
