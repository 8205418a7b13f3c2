# Turns OpenCL sources into C strings, with what they include, for the driver to compile at run time.
#     awk -v top=SOURCE_FOLDER -v target=sources.c -f embed.awk FILE.cl... > sources.c
# FILE.cl becomes OPENCL_SOURCE_FILE, an array of lines that ends with NULL. sources.c.d tells make what was read.

function emit(text) {
    gsub(/[\\"?]/, "\\\\&", text)
    print "    \"" text "\\n\","
}

function embed(name,    path, line, number, status, host_only, parts) {
    if (name in included_once) return
    path = top "/" name
    print target ": " path "\n" path ":" > (target ".d")
    emit("#line 1 \"" name "\"")
    while ((status = getline line < path) > 0) {
        number++
        if (line ~ /^#ifndef __OPENCL_VERSION__/) host_only = 1
        if (line == "#pragma once") included_once[name] = 1
        if (!host_only && line ~ /^#include "/) {
            split(line, parts, "\"")
            embed(parts[2])
            emit("#line " (number + 1) " \"" name "\"")
        } else {
            emit(line ~ /^#(include|pragma once)/ ? "" : line)
        }
        if (line ~ /^#endif/) host_only = 0
    }
    if (status < 0) {
        print "embed.awk: cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    print "#include <stddef.h>"
    for (i = 1; i < ARGC; i++) {
        stem = ARGV[i]
        gsub(/^.*\/|\.cl$/, "", stem)
        print "const char *const OPENCL_SOURCE_" toupper(stem) "[] = {"
        split("", included_once)
        embed("gpu/kernels/dialect.h")
        embed(ARGV[i])
        print "    NULL};"
    }
}
