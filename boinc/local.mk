if HAVE_BOINC
# The application and the engine are one library, which each package links with its own GPU screens.
noinst_LIBRARIES += libapplication.a
libapplication_a_SOURCES = boinc/attempt.c boinc/attempt.h
libapplication_a_SOURCES += boinc/flags.c boinc/flags.h
libapplication_a_SOURCES += boinc/log.c boinc/log.h
libapplication_a_SOURCES += boinc/session.c boinc/session.h
libapplication_a_SOURCES += boinc/shim.cpp boinc/shim.h
libapplication_a_SOURCES += boinc/supervisor.c boinc/supervisor.h
libapplication_a_LIBADD = $(libengine_a_OBJECTS)
libapplication_a_DEPENDENCIES = $(libengine_a_OBJECTS)
APPLICATION_LIBS = libfigures.a $(OPENCL_SCREEN_LIBS) $(CPU_SCREEN_LIBS) $(SEARCH_LIBS) $(BOINC_LIBS)

bin_PROGRAMS += starsift-boinc
starsift_boinc_SOURCES = boinc/main.c
starsift_boinc_LDADD = libapplication.a $(OPENCL_SCREEN_LIBS) $(CUDA_SCREEN_LIBS) $(APPLICATION_LIBS)
endif

include boinc/graphics.mk
include boinc/package/local.mk
