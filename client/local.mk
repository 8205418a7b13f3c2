noinst_LIBRARIES += libclient.a
libclient_a_SOURCES = client/device_inline.h client/folds.h client/screen.h client/search_state.h
libclient_a_SOURCES += client/candidate.c client/candidate.h
libclient_a_SOURCES += client/plan.c client/plan.h
libclient_a_SOURCES += client/scene.c client/scene.h
libclient_a_SOURCES += client/smoothing.c client/smoothing.h
libclient_a_SOURCES += client/spectra.c client/spectra.h
libclient_a_SOURCES += client/work.c client/work.h
