noinst_LIBRARIES += libclient.a
libclient_a_SOURCES =
libclient_a_SOURCES += client/checkpoint.h
libclient_a_SOURCES += client/plan.h
