noinst_LIBRARIES += libbase.a
libbase_a_SOURCES =
libbase_a_SOURCES += base/clock.c base/clock.h
libbase_a_SOURCES += base/error.c base/error.h
libbase_a_SOURCES += base/file_identity.c base/file_identity.h
libbase_a_SOURCES += base/folder.c base/folder.h
libbase_a_SOURCES += base/memory.c base/memory.h
libbase_a_SOURCES += base/input_file.c base/input_file.h
libbase_a_SOURCES += base/output_file.c base/output_file.h
libbase_a_SOURCES += base/text.c base/text.h
libbase_a_SOURCES += base/workers.c base/workers.h
libbase_a_SOURCES += base/memory_file.h base/os/files.h base/os/process.h base/os/threads.h
EXTRA_DIST += base/os/windows/manifest.xml

if WINDOWS
libbase_a_SOURCES += base/os/windows/files.c base/os/windows/memory_file.c
libbase_a_SOURCES += base/os/windows/process.c base/os/windows/threads.c
libbase_a_SOURCES += base/os/windows/libc.c base/os/windows/libc.h
AM_CFLAGS += -include $(srcdir)/base/os/windows/libc.h
# GCC spills wide vectors as if the stack were aligned for them, which on Windows it is not.
AM_CFLAGS += -Wa,-muse-unaligned-vector-move
# No DLL but Windows' own, and as much stack as on Linux.
AM_LDFLAGS += -static -Wl,--stack,8388608 $(MANIFEST)

# No symbol would draw it out of the library, so every program names it. 24 is a manifest's resource type.
MANIFEST = base/os/windows/manifest.o
EXTRA_libbase_a_DEPENDENCIES = $(MANIFEST)
CLEANFILES += $(MANIFEST)
$(MANIFEST): $(srcdir)/base/os/windows/manifest.xml
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '1 24 "$<"' | $(WINDRES) -J rc -o $@
else
libbase_a_SOURCES += base/os/posix/files.c base/os/posix/memory_file.c
libbase_a_SOURCES += base/os/posix/process.c base/os/posix/threads.c
endif
