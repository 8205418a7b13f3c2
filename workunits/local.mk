noinst_LIBRARIES += libworkunits.a
libworkunits_a_SOURCES =
libworkunits_a_SOURCES += workunits/header.h
libworkunits_a_SOURCES += workunits/limits.h
libworkunits_a_SOURCES += workunits/origin.h
libworkunits_a_SOURCES += workunits/result.h
libworkunits_a_SOURCES += workunits/signal.h
libworkunits_a_SOURCES += workunits/workunit.h
