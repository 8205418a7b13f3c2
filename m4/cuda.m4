dnl STARSIFT_CUDA: finds nvcc; sets NVCC, CUDA_GENCODE, CUDA_CPPFLAGS, CUDA_LIBS and HAVE_CUDA.
AC_DEFUN([STARSIFT_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--without-cuda], [leave out the CUDA screen])], [], [with_cuda=check])
AC_ARG_WITH([cuda-archs],
  [AS_HELP_STRING([--with-cuda-archs=LIST], [GPU generations to compile for @<:@75 80 90 100 120@:>@])],
  [], [with_cuda_archs="75 80 90 100 120"])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [flags for the CUDA compiler])

have_cuda=no
cuda_summary=no
AS_IF([test "x$with_cuda" != xno], [
  AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])
  AS_IF([test -n "$NVCC"], [have_cuda=yes],
        [test "x$with_cuda" = xyes], [AC_MSG_ERROR([nvcc was not found: set NVCC, or pass --without-cuda])])
])
AS_IF([test "x$have_cuda" = xyes], [
  cuda_home=$(dirname "$(dirname "$(readlink -f "$NVCC")")")
  cuda_known=$("$NVCC" --list-gpu-code)
  cuda_archs=
  dnl The kernels use nothing newer than sm_80, so its PTX, slow to make, serves all later generations.
  for arch in $with_cuda_archs; do
    echo "$cuda_known" | grep -qx "sm_$arch" || continue
    AS_IF([test "$arch" -lt 80], [cuda_ptx=$arch], [cuda_ptx=80])
    CUDA_GENCODE="$CUDA_GENCODE -gencode=arch=compute_$cuda_ptx,code=sm_$arch"
    cuda_archs="$cuda_archs sm_$arch"
  done
  AS_IF([test -z "$cuda_archs"], [AC_MSG_ERROR([$NVCC knows none of the generations $with_cuda_archs])])
  CUDA_GENCODE="$CUDA_GENCODE -gencode=arch=compute_$cuda_ptx,code=compute_$cuda_ptx"
  CUDA_CPPFLAGS="-isystem $cuda_home/include"
  dnl The static runtime looks for the driver only when called, so the program starts without one.
  CUDA_LIBS="-L$cuda_home/lib64 -lcudart_static -lstdc++ -ldl -lrt"
  cuda_summary="yes,$cuda_archs and PTX"
  AC_DEFINE_UNQUOTED([CUDA_LIBRARY_FOLDER], ["$cuda_home/lib64"], [Where cuFFT was at build time.])
])
AC_SUBST([CUDA_HOME], [$cuda_home])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])
AM_CONDITIONAL([HAVE_CUDA], [test "x$have_cuda" = xyes])
])
