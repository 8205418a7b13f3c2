noinst_LIBRARIES += libengine.a
libengine_a_SOURCES = engine/backends.c engine/backends.h
libengine_a_SOURCES += engine/batch.c engine/batch.h
libengine_a_SOURCES += engine/screen_pool.c engine/screen_pool.h
libengine_a_SOURCES += engine/screens.c engine/screens.h
libengine_a_SOURCES += engine/shard.c engine/shard.h
libengine_a_SOURCES += engine/task.c engine/task.h
