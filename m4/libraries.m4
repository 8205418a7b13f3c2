dnl STARSIFT_OPTIONAL(NAME, MODULE): looks for a library that only some parts need; sets have_NAME and HAVE_NAME.
AC_DEFUN([STARSIFT_OPTIONAL], [
PKG_CHECK_MODULES([$1], [$2], [have_$1=yes], [have_$1=no])
STARSIFT_SWITCH([HAVE_$1], [test $have_$1 = yes])
])

dnl STARSIFT_SWITCH(NAME, CONDITION): NAME becomes an Automake conditional, and a macro if it holds.
AC_DEFUN([STARSIFT_SWITCH], [
AS_IF([$2], [AC_DEFINE([$1], [1], [Defined if this build has it.])])
AM_CONDITIONAL([$1], [$2])
])

dnl STARSIFT_PART(part, WHAT, LIBRARY...): a part that is built if its libraries are there. --with-part
dnl demands them. Sets WITH_PART and part_summary.
AC_DEFUN([STARSIFT_PART], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $2])])
lacking=
m4_foreach_w([library], [$3], [test $have_[]library = yes || lacking="$lacking m4_tolower(library)"
])
AS_IF([test "x$with_$1" = xno], [$1_summary=no],
      [test -z "$lacking"], [$1_summary=yes],
      [test "x$with_$1" = xyes], [AC_MSG_ERROR([--with-$1 needs these libraries:$lacking])],
      [$1_summary="no, for lack of$lacking"])
STARSIFT_SWITCH(m4_toupper([WITH_$1]), [test "$$1_summary" = yes])
])

dnl STARSIFT_LIBRARIES: zlib, which everything needs, and the parts that need more.
AC_DEFUN([STARSIFT_LIBRARIES], [
PKG_PROG_PKG_CONFIG
AS_IF([test $on_windows = yes && test -n "$PKG_CONFIG"], [PKG_CONFIG="$PKG_CONFIG --static"])
dnl A cross build must not take this machine's libraries for its own.
AS_IF([test $cross_compiling = yes], [: "${PKG_CONFIG_LIBDIR=/usr/$host_alias/lib/pkgconfig}"; export PKG_CONFIG_LIBDIR])

PKG_CHECK_MODULES([ZLIB], [zlib])
STARSIFT_OPTIONAL([ARCHIVE], [libarchive])
STARSIFT_OPTIONAL([CMOCKA], [cmocka])
STARSIFT_OPTIONAL([ERFA], [erfa])
STARSIFT_OPTIONAL([FFTW], [fftw3f])
STARSIFT_OPTIONAL([JANSSON], [jansson])
STARSIFT_OPTIONAL([SQLITE], [sqlite3])

STARSIFT_PART([recordings], [split and scan], [JANSSON ARCHIVE])
STARSIFT_PART([bench], [bench], [JANSSON])
STARSIFT_PART([yardstick], [starsift-yardstick, which links FFTW], [FFTW])
STARSIFT_PART([assimilator], [starsift-assimilator], [SQLITE])
])
