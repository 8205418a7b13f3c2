dnl STARSIFT_OPENCL: looks for OpenCL's header; sets OPENCL_CPPFLAGS, HAVE_OPENCL and $opencl_summary.
dnl Nothing is linked: the program loads the library when it needs it.
AC_DEFUN([STARSIFT_OPENCL], [
AC_ARG_WITH([opencl], [AS_HELP_STRING([--without-opencl], [leave out the OpenCL screen])], [], [with_opencl=check])
AC_SUBST([OPENCL_CPPFLAGS], [-DCL_TARGET_OPENCL_VERSION=120])

opencl_summary=no
AS_IF([test "x$with_opencl" != xno],
  [AC_CHECK_HEADER([CL/cl.h], [opencl_summary=yes], [], [@%:@define CL_TARGET_OPENCL_VERSION 120])])
AS_IF([test "x$with_opencl$opencl_summary" = xyesno],
  [AC_MSG_ERROR([CL/cl.h was not found: install opencl-c-headers, or pass --without-opencl])])
AM_CONDITIONAL([HAVE_OPENCL], [test "x$opencl_summary" = xyes])
])
