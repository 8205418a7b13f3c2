if HAVE_OPENCL
check_PROGRAMS += tests/opencl/self_test_test

check_PROGRAMS += tests/opencl/kernels_test
tests_opencl_kernels_test_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CPPFLAGS)

if !WINDOWS
# The program bears the OpenCL library's name, so loading that finds the functions of fake_driver.c.
check_PROGRAMS += tests/opencl/driver_test
tests_opencl_driver_test_SOURCES = tests/opencl/driver_test.c tests/opencl/fake_driver.c tests/opencl/fake_driver.h
tests_opencl_driver_test_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CPPFLAGS)
tests_opencl_driver_test_LDFLAGS = $(AM_LDFLAGS) -rdynamic -Wl,-soname,libOpenCL.so.1
endif
endif
