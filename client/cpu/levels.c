#include "client/cpu/levels.h"

#include <stdio.h>
#include <string.h>

const Kernels *usable_level(size_t index) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (index == 1 && avx2) return &avx2_kernels;
    if (index == 2 && avx512) return &avx512_kernels;
#endif
    return index == 0 ? &portable_kernels : NULL;
}

const Kernels *choose_level(const char *name, Error *error) {
    char names[64] = "";
    const Kernels *level;
    for (size_t i = 0; (level = usable_level(i)); i++) {
        if (name ? !strcmp(name, level->name) : !usable_level(i + 1)) return level;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", level->name);
    }
    error_set(error, ERROR_INPUT, "this processor has no level \"%.40s\": choose from %s", name, names);
    return NULL;
}
