if HAVE_BOINC
# The application is a library, linked with one screen, the other or both.
noinst_LIBRARIES += libapplication.a
libapplication_a_SOURCES =
libapplication_a_SOURCES += boinc/flags.c boinc/flags.h
libapplication_a_SOURCES += boinc/log.c boinc/log.h
libapplication_a_SOURCES += boinc/processor.c boinc/processor.h
libapplication_a_SOURCES += boinc/reins.c boinc/reins.h
libapplication_a_SOURCES += boinc/session.c boinc/session.h
libapplication_a_SOURCES += boinc/shim.cpp boinc/shim.h
libapplication_a_SOURCES += boinc/supervisor.c boinc/supervisor.h
libapplication_a_SOURCES += boinc/task.c boinc/task.h
APPLICATION_LIBS = $(SEARCH_LIBS) -lboinc_api -lboinc -lstdc++

bin_PROGRAMS += starsift-boinc
starsift_boinc_SOURCES = boinc/main.c
starsift_boinc_LDADD = libapplication.a $(CPU_SCREEN_LIBS) $(CUDA_SCREEN_LIBS) $(APPLICATION_LIBS)
endif

include boinc/package/local.mk
