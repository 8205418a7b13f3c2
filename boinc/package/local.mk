EXTRA_DIST += boinc/package/assemble boinc/package/cpu boinc/package/cuda

if HAVE_BOINC
# The older kind of run path also serves the libraries' own needs, and comes before the host's copies.
PACKAGE_LINKING = $(AM_LDFLAGS) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'
PACKAGE_STEM = starsift-boinc-$(VERSION)
PACKAGE_FOLDER = .
PACKAGE_KINDS = cpu

noinst_PROGRAMS += boinc/starsift-boinc-cpu
boinc_starsift_boinc_cpu_SOURCES = boinc/main.c gpu/absent.c
boinc_starsift_boinc_cpu_LDADD = libapplication.a $(CPU_SCREEN_LIBS) $(APPLICATION_LIBS)
boinc_starsift_boinc_cpu_LDFLAGS = $(PACKAGE_LINKING)

if HAVE_CUDA
PACKAGE_KINDS += cuda
LOADED_BY_cuda = $(CUDA_HOME)/lib64/libcufft.so.12
noinst_PROGRAMS += boinc/starsift-boinc-cuda
boinc_starsift_boinc_cuda_SOURCES = boinc/main.c boinc/no_cpu_screen.c
boinc_starsift_boinc_cuda_LDADD = libapplication.a $(CUDA_SCREEN_LIBS) $(APPLICATION_LIBS)
boinc_starsift_boinc_cuda_LDFLAGS = $(PACKAGE_LINKING)
endif

# boinc-package-cpu and boinc-package-cuda. Most of cuFFT is compressed already, so gzip need not try hard.
boinc-package-%: boinc/starsift-boinc-%
	$(AM_V_GEN)$(srcdir)/boinc/package/assemble '$(PACKAGE_FOLDER)/$(PACKAGE_STEM)-$*' $* $< $(LOADED_BY_$*)
	$(AM_V_at)cd '$(PACKAGE_FOLDER)' && name=$(PACKAGE_STEM)-$* && \
	    tar --sort=name --owner=0 --group=0 -I 'gzip -1' -cf $$name.tmp $$name && \
	    mv $$name.tmp $$name.tar.gz && rm -r $$name && echo "made $$PWD/$$name.tar.gz"

boinc-package: $(PACKAGE_KINDS:%=boinc-package-%)
if !HAVE_CUDA
	@echo "made no CUDA archive: this build is without CUDA"
endif

CLEANFILES += $(PACKAGE_STEM)-*.tar.gz
else
boinc-package:
	@echo "the BOINC API was not found: install libboinc-app-dev and configure again" >&2; exit 1
endif

.PHONY: boinc-package
