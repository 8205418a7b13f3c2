EXTRA_DIST += boinc/package/assemble.py boinc/package/descriptions.py

if HAVE_BOINC
PACKAGE_LINKING = $(AM_LDFLAGS)
if WINDOWS
PACKAGE_INSIDE = libboinc.a libwinpthread.a libz.a
else
# The older kind of run path also serves the libraries' own needs, and comes before the host's copies.
PACKAGE_LINKING += -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'
PACKAGE_INSIDE = $(if $(BOINC_PREFIX),libboinc.a)
endif
PACKAGE_FOLDER = .

# Each kind has the CPU screen, and at most one for GPUs.
PACKAGE_KINDS = cpu
noinst_PROGRAMS += boinc/starsift-boinc-cpu
boinc_starsift_boinc_cpu_SOURCES = boinc/main.c gpu/absent.c gpu/opencl/absent.c
boinc_starsift_boinc_cpu_LDADD = libapplication.a $(APPLICATION_LIBS)
boinc_starsift_boinc_cpu_LDFLAGS = $(PACKAGE_LINKING)

if HAVE_OPENCL
PACKAGE_KINDS += opencl
noinst_PROGRAMS += boinc/starsift-boinc-opencl
boinc_starsift_boinc_opencl_SOURCES = boinc/main.c gpu/absent.c
boinc_starsift_boinc_opencl_LDADD = libapplication.a $(OPENCL_SCREEN_LIBS) libgpu.a $(APPLICATION_LIBS)
boinc_starsift_boinc_opencl_LDFLAGS = $(PACKAGE_LINKING)
endif

if HAVE_CUDA
PACKAGE_KINDS += cuda
LOADED_BY_cuda = $(CUFFT_LIBRARY)
noinst_PROGRAMS += boinc/starsift-boinc-cuda
boinc_starsift_boinc_cuda_SOURCES = boinc/main.c gpu/opencl/absent.c
boinc_starsift_boinc_cuda_LDADD = libapplication.a $(CUDA_SCREEN_LIBS) $(APPLICATION_LIBS)
boinc_starsift_boinc_cuda_LDFLAGS = $(PACKAGE_LINKING)
endif

$(PACKAGE_KINDS:%=boinc-package-%): boinc-package-%: boinc/starsift-boinc-%$(EXEEXT)
	$(AM_V_GEN)CC='$(CC)' NVCC='$(NVCC)' OBJDUMP='$(OBJDUMP)' STRIP='$(STRIP)' PYTHONDONTWRITEBYTECODE=1 \
	    $(srcdir)/boinc/package/assemble.py $< --kind=$* --version=$(VERSION) --platform=$(BOINC_PLATFORM) \
	    --compile-flags='$(CPPFLAGS)' --cuda-flags='$(CUDA_GENCODE) $(NVCCFLAGS)' \
	    --link-flags='$(LDFLAGS) $(BOINC_LIBS) $(ZLIB_LIBS) $(CUDA_LIBS)' \
	    --into='$(PACKAGE_FOLDER)' $(PACKAGE_FLAGS) --inside $(PACKAGE_INSIDE) --loads $(LOADED_BY_$*)

boinc-package: $(PACKAGE_KINDS:%=boinc-package-%)
	@for kind in $(filter-out $(PACKAGE_KINDS),opencl cuda); do echo "made no $$kind archive: this build is without it"; done

CLEANFILES += starsift-boinc-$(VERSION)-*.tar.gz starsift-boinc-$(VERSION)-*.zip
else
boinc-package:
	@echo "the BOINC API was not found: install libboinc-app-dev, or configure --with-boinc=PREFIX" >&2; exit 1
endif

.PHONY: boinc-package
