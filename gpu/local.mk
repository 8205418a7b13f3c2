noinst_LIBRARIES += libgpu.a
libgpu_a_SOURCES = gpu/bench/floors.c gpu/cuda_bench.h gpu/cuda_screen.h gpu/fused_lengths.h

KERNEL_INCLUDES = gpu/kernels/fold_group.cuh gpu/kernels/half_fft.cuh gpu/kernels/launch.cuh
KERNEL_INCLUDES += gpu/kernels/ledger.cuh gpu/kernels/reduce.cuh gpu/kernels/values.cuh gpu/kernels/warp_sift.cuh
KERNELS = gpu/kernels/block_spectra.cu gpu/kernels/long_spectra.cu gpu/kernels/folds.cu
KERNELS += gpu/kernels/conclusions.cu gpu/kernels/gaussians.cu gpu/kernels/second_look.cu
KERNELS += gpu/kernels/segments.cu gpu/kernels/slices.cu
KERNELS += gpu/bench/kernels.cu
EXTRA_DIST += $(KERNELS) $(KERNEL_INCLUDES)

if HAVE_CUDA
libgpu_a_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
libgpu_a_SOURCES += gpu/batch.h gpu/cuda_screen.c gpu/kernels.h
libgpu_a_SOURCES += gpu/cufft_plans.c gpu/cufft_plans.h
libgpu_a_SOURCES += gpu/device.c gpu/device.h
libgpu_a_SOURCES += gpu/fold_layout.c gpu/fold_layout.h
libgpu_a_SOURCES += gpu/jobs.c gpu/jobs.h
libgpu_a_SOURCES += gpu/pipeline.c gpu/pipeline.h
libgpu_a_SOURCES += gpu/workspace.c gpu/workspace.h
libgpu_a_SOURCES += gpu/resident.c gpu/resident.h
libgpu_a_SOURCES += gpu/stopwatch.c gpu/stopwatch.h
libgpu_a_SOURCES += gpu/track.c gpu/track.h
libgpu_a_SOURCES += gpu/bench/ceilings.c gpu/bench/kernels.h gpu/bench/powers.c
libgpu_a_LIBADD = $(KERNELS:.cu=.o)
else
libgpu_a_SOURCES += gpu/absent.c
endif

NVCC_WARNINGS = -Xcompiler -Wall,-Wextra
if WERROR
NVCC_WARNINGS += --Werror all-warnings -Xcompiler -Werror
endif

SUFFIXES = .cu
.cu.o:
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(NVCC) -std=c++17 -O2 --use_fast_math -I$(srcdir) $(CUDA_GENCODE) $(NVCC_WARNINGS) $(NVCCFLAGS) -MMD -MP -c $< -o $@
-include $(KERNELS:.cu=.d)
CLEANFILES += $(KERNELS:.cu=.o) $(KERNELS:.cu=.d)
