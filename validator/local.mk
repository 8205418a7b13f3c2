noinst_LIBRARIES += libvalidator.a
libvalidator_a_SOURCES =
libvalidator_a_SOURCES += validator/locate.c validator/locate.h
