AC_INIT([starsift], [1.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
dnl Beside the Makefile it would have `all` start a second make, which races with the first one's other goals.
AC_CONFIG_HEADERS([include/config.h:config.h.in])
rm -f config.h # as version 1.0 left it in a build folder
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([OBJDUMP], [objdump])
AC_CHECK_TOOL([STRIP], [strip])

AC_CANONICAL_HOST
AS_CASE([$host_os], [mingw*], [on_windows=yes], [on_windows=no])
AS_IF([test $on_windows = yes], [AC_CHECK_TOOL([WINDRES], [windres])], [AC_SEARCH_LIBS([dlopen], [dl])])
AM_CONDITIONAL([WINDOWS], [test $on_windows = yes])
AM_CONDITIONAL([CROSS_COMPILING], [test $cross_compiling = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "x$enable_werror" = xyes])

AC_ARG_VAR([PYTEST], [the test runner])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest])

STARSIFT_LIBRARIES

dnl A cross build has no CUDA. OpenCL's headers are the same for every system, so it borrows this one's.
AS_IF([test $cross_compiling = yes], [: "${with_cuda=no}"])
AS_IF([test -n "$host_alias" && test -d /usr/include/CL], [
  mkdir -p include && ln -sfn /usr/include/CL include/CL
  CPPFLAGS="$CPPFLAGS -isystem $PWD/include"
])
STARSIFT_CUDA
STARSIFT_OPENCL
STARSIFT_BOINC

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([starsift $VERSION
  CUDA screen:        $cuda_summary
  OpenCL screen:      $opencl_summary
  BOINC application:  $have_boinc
  split and scan:     $recordings_summary
  barycentric frame:  $have_ERFA
  bench:              $bench_summary
  its yardstick:      $yardstick_summary
  the assimilator:    $assimilator_summary
  unit tests:         $have_CMOCKA
  prefix:             $prefix])
