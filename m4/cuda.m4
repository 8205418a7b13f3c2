dnl STARSIFT_CUDA: finds the CUDA toolkit; sets NVCC, CUDA_GENCODE, CUDA_CPPFLAGS, CUDA_LIBS, CUFFT_LIBRARY
dnl and HAVE_CUDA.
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
  cuda_lack="nvcc was not found"
  AS_IF([test -n "$NVCC"], [_STARSIFT_CUDA_TOOLKIT])
  AS_IF([test -z "$cuda_lack"], [have_cuda=yes],
        [test "x$with_cuda" = xyes], [AC_MSG_ERROR([$cuda_lack: set NVCC, or pass --without-cuda])],
        [test -n "$NVCC"], [AC_MSG_WARN([$cuda_lack, so CUDA is left out])
                            cuda_summary="no: $cuda_lack"])
])
AS_IF([test "x$have_cuda" = xyes], [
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
  dnl Naming the system's own folder again would change the order in which headers are found.
  AS_IF([test "$cuda_include" != /usr/include], [CUDA_CPPFLAGS="-isystem $cuda_include"])
  dnl The static runtime looks for the driver only when called, so the program starts without one.
  CUDA_LIBS="-L$cuda_lib -lcudart_static -lstdc++ -ldl -lrt"
  cufft_major=$(awk '$[]2 == "CUFFT_VER_MAJOR" { print $[]3 }' "$cuda_include/cufft.h")
  CUFFT_LIBRARY=$cuda_lib/libcufft.so.$cufft_major
  cuda_summary="yes,$cuda_archs and PTX"
  AC_DEFINE_UNQUOTED([CUFFT_LIBRARY], ["$CUFFT_LIBRARY"], [Where cuFFT was at build time.])
])
AC_SUBST([CUDA_HOME], [$cuda_home])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUFFT_LIBRARY])
AM_CONDITIONAL([HAVE_CUDA], [test "x$have_cuda" = xyes])
])

dnl Finds the folders that go with $NVCC, in NVIDIA's layout, conda's, or Debian's and Ubuntu's.
dnl Sets cuda_lack to what is wrong with the toolkit, or to nothing.
AC_DEFUN([_STARSIFT_CUDA_TOOLKIT], [
cuda_home=$(dirname "$(dirname "$(readlink -f "$NVCC")")")
cuda_include=
cuda_lib=
for folder in /usr/include "$cuda_home"/targets/*/include "$cuda_home/include"; do
  test -f "$folder/cufft.h" && cuda_include=$folder
done
for folder in "/usr/lib/$($CC -print-multiarch 2>/dev/null)" "$cuda_home"/targets/*/lib "$cuda_home/lib64"; do
  test -f "$folder/libcudart_static.a" && cuda_lib=$folder
done
cuda_release=$("$NVCC" --version | sed -n 's/.*release \(@<:@0-9.@:>@*\),.*/\1/p')
cuda_lack=
AS_VERSION_COMPARE([$cuda_release], [12.0], [cuda_lack="CUDA 12 or later is needed, and $NVCC is $cuda_release"])
AS_IF([test -z "$cuda_lack"], [
  echo '#include <cuda_fp16.h>' >conftest.cu
  AS_IF([test -z "$cuda_include" || test -z "$cuda_lib"],
        [cuda_lack="cufft.h or libcudart_static.a was not found beside $NVCC"],
        [! "$NVCC" $NVCCFLAGS -E conftest.cu >/dev/null 2>&AS_MESSAGE_LOG_FD],
        [cuda_lack="$NVCC cannot use this C++ compiler (try NVCCFLAGS='-ccbin g++-11')"])
])
])
