libcli_a_SOURCES += cli/bench.c
libcli_a_SOURCES += cli/bench/kernels.c
libcli_a_SOURCES += cli/bench/sections.h
libcli_a_SOURCES += cli/bench/sheet.c cli/bench/sheet.h
libcli_a_SOURCES += cli/bench/slices.c
libcli_a_SOURCES += cli/bench/trial.c cli/bench/trial.h
libcli_a_SOURCES += cli/bench/workunits.c
libcli_a_SOURCES += cli/bench/yardstick.c cli/bench/yardstick.h
