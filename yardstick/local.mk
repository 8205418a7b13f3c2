# The only program that links FFTW, which is under the GPL.
if WITH_YARDSTICK
bin_PROGRAMS += starsift-yardstick
starsift_yardstick_SOURCES = yardstick/main.c
starsift_yardstick_LDADD = libdsp.a libbase.a $(FFTW_LIBS) -lm
endif
