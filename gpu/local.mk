noinst_LIBRARIES += libgpu.a
libgpu_a_SOURCES = gpu/cuda_bench.h gpu/cuda_screen.h gpu/floors.c gpu/fused_lengths.h gpu/operands.h gpu/pair_set.h
libgpu_a_SOURCES += gpu/device.c gpu/device.h
libgpu_a_SOURCES += gpu/gpu_screen.c gpu/gpu_screen.h
libgpu_a_SOURCES += gpu/pipeline.c gpu/pipeline.h
libgpu_a_SOURCES += gpu/rates.c gpu/rates.h
libgpu_a_SOURCES += gpu/resident.c gpu/resident.h
libgpu_a_SOURCES += gpu/sharing.c gpu/sharing.h gpu/node_set.h
libgpu_a_SOURCES += gpu/stream.c gpu/stream.h gpu/workspace.h
libgpu_a_SOURCES += gpu/track_sums.c gpu/track_sums.h

# Written once, for every back end.
COMMON_KERNELS = gpu/kernels/all.cl gpu/kernels/dialect.h gpu/kernels/findings.h gpu/kernels/list.h
COMMON_KERNELS += gpu/kernels/nodes.h gpu/kernels/shared_lags.cl gpu/kernels/shared_spikes.cl
COMMON_KERNELS += gpu/kernels/spectra.cl gpu/kernels/track_sums.cl gpu/kernels/track_sums.h

KERNEL_INCLUDES = gpu/cuda/fold_group.cuh gpu/cuda/half_fft.cuh gpu/cuda/launch.cuh
KERNEL_INCLUDES += gpu/cuda/reduce.cuh gpu/cuda/values.cuh gpu/cuda/warp_sift.cuh
KERNELS = gpu/cuda/block_spectra.cu gpu/cuda/long_spectra.cu gpu/cuda/folds.cu
KERNELS += gpu/cuda/common.cu gpu/cuda/gaussians.cu gpu/cuda/second_look.cu
KERNELS += gpu/cuda/segments.cu gpu/cuda/slices.cu gpu/cuda/half_transforms.cu
KERNELS += gpu/cuda/bench/kernels.cu
EXTRA_DIST += $(COMMON_KERNELS) $(KERNELS) $(KERNEL_INCLUDES)

if HAVE_CUDA
libgpu_a_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
libgpu_a_SOURCES += gpu/cuda/cuda_device.h gpu/cuda/cuda_screen.c gpu/cuda/kernels.h
libgpu_a_SOURCES += gpu/cuda/methods.c gpu/cuda/stages.c
libgpu_a_SOURCES += gpu/cuda/cufft_plans.c gpu/cuda/cufft_plans.h
libgpu_a_SOURCES += gpu/cuda/fold_layout.c gpu/cuda/fold_layout.h
libgpu_a_SOURCES += gpu/cuda/sliced_spectra.c gpu/cuda/sliced_spectra.h
libgpu_a_SOURCES += gpu/cuda/bench/ceilings.c gpu/cuda/bench/kernels.h gpu/cuda/bench/powers.c
libgpu_a_LIBADD = $(KERNELS:.cu=.o)
else
libgpu_a_SOURCES += gpu/absent.c
endif

NVCC_WARNINGS = -Xcompiler -Wall,-Wextra
if WERROR
NVCC_WARNINGS += --Werror=all-warnings -Xcompiler -Werror
endif

SUFFIXES = .cu
.cu.o:
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(NVCC) -std=c++17 -O2 --use_fast_math -I$(srcdir) $(CUDA_GENCODE) $(NVCC_WARNINGS) $(NVCCFLAGS) -MMD -MP -c $< -o $@
-include $(KERNELS:.cu=.d)
CLEANFILES += $(KERNELS:.cu=.o) $(KERNELS:.cu=.d)
