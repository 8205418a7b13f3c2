dnl STARSIFT_BOINC: finds the BOINC API; sets HAVE_BOINC, BOINC_LIBS, BOINC_PREFIX and BOINC_PLATFORM.
AC_DEFUN([STARSIFT_BOINC], [
AC_ARG_WITH([boinc],
  [AS_HELP_STRING([--with-boinc=PREFIX], [take BOINC's API from PREFIX/include/boinc and PREFIX/lib])
AS_HELP_STRING([--without-boinc], [leave out the BOINC application])], [], [with_boinc=check])

BOINC_LIBS="-lboinc_api -lboinc -lstdc++"
AS_CASE([$with_boinc], [yes|no|check], [], [
  BOINC_PREFIX=$(cd "$with_boinc" 2>/dev/null && pwd)
  test -f "$BOINC_PREFIX/include/boinc/boinc_api.h" ||
    AC_MSG_ERROR([there is no $with_boinc/include/boinc/boinc_api.h])
  CPPFLAGS="$CPPFLAGS -isystem $BOINC_PREFIX/include"
  dnl Whoever brings the libraries builds for other computers, whose C++ runtime may be older. On glibc 2.17
  dnl a position-independent program from a new linker crashes.
  BOINC_LIBS="-L$BOINC_PREFIX/lib -lboinc_api -lboinc -l:libstdc++.a -static-libgcc -no-pie"
])
AS_IF([test $on_windows = yes], [BOINC_LIBS="$BOINC_LIBS -lpsapi"])

have_boinc=no
AS_IF([test "x$with_boinc" != xno], [AC_CHECK_HEADER([boinc/boinc_api.h], [have_boinc=yes])])
AS_CASE([$with_boinc/$have_boinc], [no/no|check/no], [], [*/no],
  [AC_MSG_ERROR([the BOINC API was not found: install libboinc-app-dev, or pass --with-boinc=PREFIX])])

dnl BOINC's names for the platforms.
AS_CASE([$host_cpu-$host_os],
  [x86_64-mingw*], [BOINC_PLATFORM=windows_x86_64],
  [x86_64-linux*], [BOINC_PLATFORM=x86_64-pc-linux-gnu],
  [aarch64-linux*], [BOINC_PLATFORM=aarch64-unknown-linux-gnu],
  [BOINC_PLATFORM=$host])
AC_SUBST([BOINC_LIBS])
AC_SUBST([BOINC_PREFIX])
AC_SUBST([BOINC_PLATFORM])
AM_CONDITIONAL([HAVE_BOINC], [test "x$have_boinc" = xyes])
])
