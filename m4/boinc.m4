dnl STARSIFT_BOINC: finds the BOINC API; sets HAVE_BOINC.
AC_DEFUN([STARSIFT_BOINC], [
AC_ARG_WITH([boinc], [AS_HELP_STRING([--without-boinc], [leave out the BOINC application])], [], [with_boinc=check])
have_boinc=no
AS_IF([test "x$with_boinc" != xno], [AC_CHECK_HEADER([boinc/boinc_api.h], [have_boinc=yes])])
AS_IF([test "x$with_boinc$have_boinc" = xyesno], [AC_MSG_ERROR([the BOINC API was not found: install libboinc-app-dev])])
AM_CONDITIONAL([HAVE_BOINC], [test "x$have_boinc" = xyes])
])
