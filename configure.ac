AC_INIT([starsift], [1.0.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "x$enable_werror" = xyes])

PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([FFTW], [fftw3f])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([ARCHIVE], [libarchive])
PKG_CHECK_MODULES([PNG], [libpng])
PKG_CHECK_MODULES([SQLITE], [sqlite3])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "x$have_cmocka" = xyes])

AC_ARG_VAR([PYTEST], [the test runner])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest])

STARSIFT_CUDA
STARSIFT_BOINC

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([starsift $VERSION
  CUDA screen:        $cuda_summary
  BOINC application:  $have_boinc
  unit tests:         $have_cmocka
  prefix:             $prefix])
