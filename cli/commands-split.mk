libcli_a_SOURCES += cli/split.c
libcli_a_SOURCES += cli/split/flags.c cli/split/flags.h
libcli_a_SOURCES += cli/split/forecast.c cli/split/forecast.h
libcli_a_SOURCES += cli/split/task.c cli/split/task.h
