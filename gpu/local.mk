noinst_LIBRARIES += libgpu.a
libgpu_a_SOURCES =
libgpu_a_SOURCES += gpu/absent.c gpu/cuda_screen.h
