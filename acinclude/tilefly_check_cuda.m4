# TILEFLY_CHECK_CUDA([IF-FOUND], [IF-NOT-FOUND], [MORE-HEADERS])
#
# Finds a CUDA toolkit, version 12 or later, whose nvcc compiles and whose cudart, cuFFT and cuBLAS link.
# It must also have MORE-HEADERS, a list such as [nvrtc.h]. This file needs only Autoconf.
#
# The search order is --with-cuda=DIR, CUDA_PATH, CUDA_HOME, nvcc on PATH, then the usual prefixes. If an
# option or NVCC asked for CUDA and it cannot be used, configure stops. Otherwise it goes on without.
#
#   --with-cuda[=DIR], --without-cuda
#   --with-cuda-arch=LIST      80,90 or sm_90a or native or all-major (the default), or raw -gencode flags
#   --with-cuda-include=DIRS   where the headers are, joined by colons
#   --with-cuda-libdir=DIRS    where the libraries are, joined by colons
#   NVCC, NVCCFLAGS            the compiler and the user's flags for it
#   NVCC_CCBIN                 nvcc's host compiler
#
# Sets have_cuda to yes or no, and substitutes these, which are empty without CUDA:
#
#   NVCC               the command, with -ccbin if a host compiler was chosen
#   NVCC_CPPFLAGS      -I flags, for nvcc or the host compiler
#   NVCC_LDFLAGS       -L flags
#   NVCC_LIBS          cuFFT, cuBLAS and cudart
#   CUDART_LIBS        cudart alone
#   CUDA_PREFIX        the toolkit's root
#   CUDA_VERSION       such as 13.0
#   CUDA_ARCH          nvcc's flags: machine code for each architecture, and PTX for the newest
#   CUDA_ARCH_LIST     what those make, such as "sm_80 sm_90 compute_90"
#   CUDA_LIBRARY_PATH  the libraries' folders, joined by colons, for a run path or dlopen
#
# Copyright (c) 2026, The Tilefly authors. SPDX-License-Identifier: BSD-3-Clause

#serial 2

AC_DEFUN([TILEFLY_CHECK_CUDA], [
AC_REQUIRE([AC_PROG_CC])
AC_REQUIRE([_TILEFLY_CUDA_OPTIONS])
AC_REQUIRE([_TILEFLY_CUDA_FUNCTIONS])
tilefly_cuda_headers="cuda.h cuda_runtime.h cufft.h cublas_v2.h $3"
have_cuda=no
AS_IF([test "x$with_cuda" != xno], [tilefly_cuda_search])
AS_IF([test "$have_cuda" = yes], [$1], [
  NVCC= NVCC_CPPFLAGS= NVCC_LDFLAGS= NVCC_LIBS= CUDART_LIBS=
  CUDA_PREFIX= CUDA_VERSION= CUDA_ARCH= CUDA_ARCH_LIST= CUDA_LIBRARY_PATH=
  $2])
m4_foreach_w([tilefly_variable],
  [NVCC_CPPFLAGS NVCC_LDFLAGS NVCC_LIBS CUDART_LIBS CUDA_PREFIX CUDA_VERSION CUDA_ARCH CUDA_ARCH_LIST
   CUDA_LIBRARY_PATH],
  [AC_SUBST(tilefly_variable)])
])

AC_DEFUN([_TILEFLY_CUDA_OPTIONS], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
  [require CUDA, from the toolkit in DIR if given @<:@default: use one if it is found@:>@])])
AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=LIST],
  [GPU architectures: a list such as 80,90 or sm_90a, native, all-major, or raw -gencode flags
   @<:@default: all-major@:>@])])
AC_ARG_WITH([cuda-include], [AS_HELP_STRING([--with-cuda-include=DIRS],
  [folders of the CUDA headers, joined by colons @<:@default: the toolkit's@:>@])])
AC_ARG_WITH([cuda-libdir], [AS_HELP_STRING([--with-cuda-libdir=DIRS],
  [folders of the CUDA libraries, joined by colons @<:@default: the toolkit's@:>@])])
AC_ARG_VAR([NVCC], [CUDA compiler command])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AC_ARG_VAR([NVCC_CCBIN], [host compiler for nvcc])
AC_ARG_VAR([CUDA_PATH], [CUDA toolkit to try first])
AC_ARG_VAR([CUDA_HOME], [CUDA toolkit to try after CUDA_PATH])
])

# The functions below return 1 when a toolkit is of no use, and leave the reason in tilefly_cuda_why.
AC_DEFUN([_TILEFLY_CUDA_FUNCTIONS], [
_TILEFLY_CUDA_HELPERS
_TILEFLY_CUDA_COMPILER
_TILEFLY_CUDA_LAYOUT
_TILEFLY_CUDA_ARCHITECTURES
_TILEFLY_CUDA_SEARCH
])

AC_DEFUN([_TILEFLY_CUDA_HELPERS], [
# Runs a command and logs it. Its output stays in conftest.cuda.
tilefly_cuda_run () {
  AS_ECHO(["$as_me: $[]*"]) >&AS_MESSAGE_LOG_FD
  "$[]@" >conftest.cuda 2>&1
  tilefly_status=$?
  cat conftest.cuda >&AS_MESSAGE_LOG_FD
  return $tilefly_status
}

# Prints the line of that output which best says what went wrong.
tilefly_cuda_complaint () {
  { sed -n -e '/error/p' -e '/fatal/p' conftest.cuda; cat conftest.cuda; } | sed 1q
}

# Prints those of its arguments that are folders, once each, as absolute paths without "..".
tilefly_cuda_folders () {
  for tilefly_folder
  do
    case $tilefly_folder in
      */../* | */..) (cd -P "$tilefly_folder" && pwd) 2>/dev/null ;;
      *) (cd "$tilefly_folder" && pwd) 2>/dev/null ;;
    esac
  done | awk '!seen@<:@$[]0@:>@++ { printf "%s%s", gap, $[]0; gap = " " }'
}
])

AC_DEFUN([_TILEFLY_CUDA_COMPILER], [
# nvcc looks for its parts beside the name that it was called by, so links to it are followed. A link to a
# program of another name, such as ccache, is meant to be called as it is.
tilefly_cuda_follow_links () {
  while test -h "$NVCC" && test -f "$NVCC"; do
    tilefly_target=`ls -ld "$NVCC" | sed 's/.* -> //'`
    case $tilefly_target in
      /nvcc | /*/nvcc) NVCC=$tilefly_target ;;
      */nvcc) tilefly_folder=`AS_DIRNAME(["$NVCC"])`
              NVCC=`tilefly_cuda_folders "$tilefly_folder/${tilefly_target%/nvcc}"`/nvcc ;;
      *) break ;;
    esac
  done
}

tilefly_cuda_check_version () {
  tilefly_cuda_run $NVCC --version
  CUDA_VERSION=`sed -n 's/.*release \([[0-9]][[0-9]]*\.[[0-9]][[0-9]]*\).*/\1/p' conftest.cuda`
  case $CUDA_VERSION in
    '') tilefly_cuda_why="'$NVCC --version' names no release: `tilefly_cuda_complaint`" ;;
    ?.* | 1[[01]].*) tilefly_cuda_why="it is CUDA $CUDA_VERSION, and 12 or later is needed" ;;
    *) return 0 ;;
  esac
  return 1
}

# <cmath> is where a host compiler or C library that is too new for nvcc shows. Unless the user chose a host
# compiler, others are tried after nvcc's own.
tilefly_cuda_check_host_compiler () {
  cat >conftest.cu <<_TILEFLY_EOF
@%:@include <cmath>
__global__ void probe(float* value) { *value = std::sqrt(*value); }
_TILEFLY_EOF
  test -z "$NVCC_CCBIN" || NVCC="$NVCC -ccbin $NVCC_CCBIN"
  tilefly_cuda_run $NVCC $NVCCFLAGS $NVCC_CPPFLAGS -fatbin -o conftest.fatbin conftest.cu && return 0
  tilefly_cuda_why="nvcc cannot compile: `tilefly_cuda_complaint`
    If its host compiler is too new, name an older one, as in NVCC_CCBIN=g++-12."
  case " $NVCC $NVCCFLAGS" in *' -ccbin'* | *' --compiler-bindir'*) return 1 ;; esac
  for tilefly_host in ${CXX:+"$CXX"} g++-14 g++-13 g++-12 g++-11; do
    command -v "$tilefly_host" >/dev/null 2>&1 || continue
    if tilefly_cuda_run $NVCC -ccbin "$tilefly_host" $NVCCFLAGS $NVCC_CPPFLAGS -fatbin -o conftest.fatbin conftest.cu
    then
      NVCC="$NVCC -ccbin $tilefly_host"
      return 0
    fi
  done
  return 1
}
])

AC_DEFUN([_TILEFLY_CUDA_LAYOUT], [
# Usage: tilefly_cuda_reported VARIABLE FLAG. Prints the folders that nvcc's dry run gave with that flag.
tilefly_cuda_reported () {
  sed -n "s/^@%:@\\$ $[]1=//p" conftest.cuda | tr -d '"' | tr ' ' '\012' | sed -n -e '/\/stubs$/d' -e "s/^$[]2//p"
}

# Usage: tilefly_cuda_list_folders [ROOT]. Lists where headers and libraries may be: first where nvcc says,
# then under each root. NVIDIA's HPC SDK keeps cuFFT and cuBLAS in math_libs, and wheels may have a folder each.
tilefly_cuda_list_folders () {
  : >conftest.cu
  tilefly_cuda_run $NVCC ${NVCC_CCBIN:+-ccbin "$NVCC_CCBIN"} $NVCCFLAGS --dryrun -fatbin conftest.cu
  tilefly_cuda_bin=`sed -n 's/^@%:@\$ _HERE_=//p' conftest.cuda | sed 1q`
  tilefly_roots="$[]1 ${tilefly_cuda_bin:+$tilefly_cuda_bin/..}"
  case $NVCC in */bin/nvcc) tilefly_roots="$tilefly_roots ${NVCC%/nvcc}/.." ;; esac
  # Debian has no root: its nvcc lives apart, and the rest is in the system's folders.
  case $tilefly_cuda_bin in
    */lib/nvidia-cuda-toolkit/bin) tilefly_roots="$tilefly_roots ${tilefly_cuda_bin%/lib/*}" ;;
  esac
  tilefly_cuda_roots=`tilefly_cuda_folders $tilefly_roots`

  tilefly_includes=`tilefly_cuda_reported INCLUDES -I`
  tilefly_libdirs=`tilefly_cuda_reported LIBRARIES -L`
  tilefly_cpu=${host_alias:-`uname -m`}
  tilefly_cpu=${tilefly_cpu%%-*}
  for tilefly_root in $tilefly_cuda_roots; do
    for tilefly_part in . ../../math_libs/$CUDA_VERSION ../math_libs/$CUDA_VERSION \
        ../cuda_runtime ../cuda_nvrtc ../cufft ../cublas; do
      tilefly_part=$tilefly_root/$tilefly_part
      for tilefly_base in "$tilefly_part/targets/$tilefly_cpu-linux" "$tilefly_part/targets/sbsa-linux" "$tilefly_part"; do
        test -d "$tilefly_base" || continue
        tilefly_includes="$tilefly_includes $tilefly_base/include"
        tilefly_libdirs="$tilefly_libdirs $tilefly_base/lib64 $tilefly_base/lib/$tilefly_cpu-linux-gnu $tilefly_base/lib"
      done
    done
  done
  test -z "$with_cuda_include" || tilefly_includes=`AS_ECHO(["$with_cuda_include"]) | tr : ' '`
  test -z "$with_cuda_libdir" || tilefly_libdirs=`AS_ECHO(["$with_cuda_libdir"]) | tr : ' '`
  tilefly_cuda_includes=`tilefly_cuda_folders $tilefly_includes`
  tilefly_cuda_libdirs=`tilefly_cuda_folders $tilefly_libdirs`
}

# Sets NVCC_CPPFLAGS and CUDA_PREFIX. Naming /usr/include would upset the order of the compiler's own folders.
tilefly_cuda_find_headers () {
  tilefly_found= tilefly_missing= NVCC_CPPFLAGS=
  for tilefly_header in $tilefly_cuda_headers; do
    for tilefly_folder in $tilefly_cuda_includes ''; do
      test -f "$tilefly_folder/$tilefly_header" && break
    done
    tilefly_found="$tilefly_found $tilefly_folder"
    test -n "$tilefly_folder" || tilefly_missing="$tilefly_missing $tilefly_header"
  done
  tilefly_found=`tilefly_cuda_folders $tilefly_found`
  for tilefly_folder in $tilefly_found; do
    test "$tilefly_folder" = /usr/include || NVCC_CPPFLAGS="$NVCC_CPPFLAGS${NVCC_CPPFLAGS:+ }-I$tilefly_folder"
  done
  for CUDA_PREFIX in $tilefly_cuda_roots ${tilefly_cuda_roots%% *}; do
    case $tilefly_found in "$CUDA_PREFIX"/*) break ;; esac
  done
  tilefly_cuda_why="found no$tilefly_missing in: ${with_cuda_include:-$tilefly_cuda_includes}
    Install the missing part of the toolkit, or name the folders with --with-cuda-include=DIRS."
  test -z "$tilefly_missing"
}

# Usage: tilefly_cuda_find_library NAME. Sets tilefly_folder, and tilefly_flag to what links the library.
# Wheels have versioned names only.
tilefly_cuda_find_library () {
  tilefly_flag=-l$[]1
  for tilefly_folder in $tilefly_cuda_libdirs; do
    test -f "$tilefly_folder/lib$[]1.so" && return 0
    for tilefly_file in "$tilefly_folder/lib$[]1".so.*; do
      test -f "$tilefly_file" || continue
      tilefly_flag=-l:${tilefly_file##*/}
      return 0
    done
  done
  tilefly_folder=
  return 1
}

# Sets NVCC_LDFLAGS, NVCC_LIBS, CUDART_LIBS and CUDA_LIBRARY_PATH, which also leads to NVRTC if the toolkit has it.
# A missing library is an error here, since the linker might quietly take another toolkit's.
tilefly_cuda_find_libraries () {
  tilefly_found= tilefly_missing= NVCC_LIBS= NVCC_LDFLAGS=
  for tilefly_name in cufft cublas cudart; do
    tilefly_cuda_find_library $tilefly_name ||
      tilefly_missing="$tilefly_missing lib$tilefly_name.so"
    tilefly_found="$tilefly_found $tilefly_folder"
    NVCC_LIBS="$NVCC_LIBS${NVCC_LIBS:+ }$tilefly_flag"
  done
  CUDART_LIBS=$tilefly_flag
  tilefly_cuda_find_library nvrtc
  tilefly_found=`tilefly_cuda_folders $tilefly_found $tilefly_folder`
  CUDA_LIBRARY_PATH=`AS_ECHO(["$tilefly_found"]) | tr ' ' :`
  for tilefly_folder in $tilefly_found; do
    NVCC_LDFLAGS="$NVCC_LDFLAGS${NVCC_LDFLAGS:+ }-L$tilefly_folder"
  done
  tilefly_cuda_why="found no$tilefly_missing in: ${with_cuda_libdir:-$tilefly_cuda_libdirs}
    Install the missing part of the toolkit, or name the folders with --with-cuda-libdir=DIRS."
  test -z "$tilefly_missing"
}

tilefly_cuda_check_link () {
  tilefly_saved_cppflags=$CPPFLAGS tilefly_saved_ldflags=$LDFLAGS tilefly_saved_libs=$LIBS
  CPPFLAGS="$NVCC_CPPFLAGS $CPPFLAGS" LDFLAGS="$NVCC_LDFLAGS $LDFLAGS" LIBS="$NVCC_LIBS $LIBS"
  tilefly_directives=`for tilefly_header in $tilefly_cuda_headers; do echo "@%:@include <$tilefly_header>"; done`
  AC_LANG_PUSH([C])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([$tilefly_directives], [[
    int version;
    return (int)cudaRuntimeGetVersion(&version) + (int)cufftGetVersion(&version) + (int)cublasGetVersion(0, &version);
  ]])], [tilefly_linked=yes], [tilefly_linked=no; cp conftest.err conftest.cuda])
  AC_LANG_POP([C])
  CPPFLAGS=$tilefly_saved_cppflags LDFLAGS=$tilefly_saved_ldflags LIBS=$tilefly_saved_libs
  test $tilefly_linked = yes && return 0
  tilefly_cuda_why="$CC cannot link with $NVCC_LDFLAGS $NVCC_LIBS: `tilefly_cuda_complaint`"
  return 1
}
])

AC_DEFUN([_TILEFLY_CUDA_ARCHITECTURES], [
# Prints the numbers that this nvcc knows, oldest first.
tilefly_cuda_known_codes () {
  $NVCC --list-gpu-code 2>&AS_MESSAGE_LOG_FD | sed -n 's/^sm_\([[0-9]]*\)$/\1/p' | sort -n
}

# Prints the numbers of this machine's GPUs. nvcc's own -arch=native only warns where there is none.
tilefly_cuda_native_codes () {
  if tilefly_cuda_run nvidia-smi --query-gpu=compute_cap --format=csv,noheader ||
     tilefly_cuda_run "$tilefly_cuda_bin/__nvcc_device_query"; then
    tr -d . <conftest.cuda | tr ', ' '\012\012' | sed -n '/^[[0-9]][[0-9]]*$/p'
  fi
}

# Usage: tilefly_cuda_add_codes WORD. Appends what one word of the list stands for to tilefly_codes.
tilefly_cuda_add_codes () {
  case $[]1 in
    all-major)
      tilefly_more=`tilefly_cuda_known_codes | sed -n -e 1p -e '/0$/p'`
      tilefly_cuda_why="'$NVCC --list-gpu-code' lists nothing. Name architectures, as in --with-cuda-arch=80,90." ;;
    native)
      tilefly_more=`tilefly_cuda_native_codes`
      tilefly_cuda_why="--with-cuda-arch=native found no GPU, through nvidia-smi or __nvcc_device_query.
    Name the architectures of the machines that will run the code, as in --with-cuda-arch=80,90." ;;
    *)
      tilefly_more=`AS_ECHO(["${1@%:@sm_}"]) | tr -d . | sed -n '/^[[1-9]][[0-9]]\{1,2\}[[af]]\{0,1\}$/p'`
      tilefly_cuda_why="'$[]1' in --with-cuda-arch is no architecture.
    Give a list such as 80,90 or sm_90a, or native, all-major, or raw -gencode flags." ;;
  esac
  tilefly_codes="$tilefly_codes $tilefly_more"
  test -n "$tilefly_more"
}

# Sets CUDA_ARCH and CUDA_ARCH_LIST. PTX is for a plain architecture, since only that runs on later GPUs.
tilefly_cuda_choose_architectures () {
  tilefly_codes= CUDA_ARCH= CUDA_ARCH_LIST=
  case $with_cuda_arch in
    -gencode* | --generate-code*)
      CUDA_ARCH=$with_cuda_arch
      CUDA_ARCH_LIST=`AS_ECHO(["$CUDA_ARCH"]) | sed 's/arch=compute_//g' | tr -c 'a-z0-9_' '\012' |
        awk '/^(sm|compute)_/ { printf "%s%s", gap, $[]0; gap = " " }'`
      return 0 ;;
    '' | yes) tilefly_words=all-major ;;
    *) tilefly_words=`AS_ECHO(["$with_cuda_arch"]) | tr ',;' '  '` ;;
  esac
  case $tilefly_words in *[[!\ ]]*) ;; *) tilefly_words=$with_cuda_arch ;; esac
  for tilefly_word in $tilefly_words; do
    tilefly_cuda_add_codes "$tilefly_word" || return 1
  done
  tilefly_codes=`for tilefly_code in $tilefly_codes; do echo $tilefly_code; done | sort -u | sort -n`
  for tilefly_code in $tilefly_codes; do
    CUDA_ARCH="$CUDA_ARCH-gencode arch=compute_$tilefly_code,code=sm_$tilefly_code "
    CUDA_ARCH_LIST="${CUDA_ARCH_LIST}sm_$tilefly_code "
  done
  tilefly_code=${tilefly_code%[[af]]}
  CUDA_ARCH="$CUDA_ARCH-gencode arch=compute_$tilefly_code,code=compute_$tilefly_code"
  CUDA_ARCH_LIST="${CUDA_ARCH_LIST}compute_$tilefly_code"
}

# Only compiling tells, since --list-gpu-code leaves out such names as sm_90a. nvcc names the one it refuses.
tilefly_cuda_check_architectures () {
  echo '__global__ void probe() {}' >conftest.cu
  tilefly_cuda_run $NVCC $NVCCFLAGS $NVCC_CPPFLAGS $CUDA_ARCH -fatbin -o conftest.fatbin conftest.cu && return 0
  tilefly_known=`tilefly_cuda_known_codes | tr '\012' ' '`
  tilefly_cuda_why="CUDA $CUDA_VERSION cannot build --with-cuda-arch=${with_cuda_arch:-all-major}: `tilefly_cuda_complaint`
    Choose among ${tilefly_known}or use another toolkit."
  return 1
}
])

AC_DEFUN([_TILEFLY_CUDA_SEARCH], [
# Usage: tilefly_cuda_note WHAT WHY. Adds a line to the report of what was tried.
tilefly_cuda_note () {
  tilefly_cuda_tried="$tilefly_cuda_tried
  $[]1: $[]2"
}

# Usage: tilefly_cuda_try_compiler SOURCE NVCC [ROOT]. SOURCE says what led here.
tilefly_cuda_try_compiler () {
  NVCC=$[]2
  tilefly_cuda_follow_links
  case $tilefly_cuda_seen in *"<$NVCC>"*) return 1 ;; esac
  tilefly_cuda_seen="$tilefly_cuda_seen<$NVCC>"
  AC_MSG_CHECKING([whether $NVCC and its toolkit work])
  if tilefly_cuda_check_version && { tilefly_cuda_list_folders "$[]3"; tilefly_cuda_find_headers; } &&
     tilefly_cuda_check_host_compiler && tilefly_cuda_find_libraries && tilefly_cuda_check_link &&
     tilefly_cuda_choose_architectures && tilefly_cuda_check_architectures; then
    have_cuda=yes
  else
    tilefly_cuda_note "$[]1 ($[]2)" "$tilefly_cuda_why"
  fi
  rm -f conftest.cu conftest.cuda conftest.fatbin
  AC_MSG_RESULT([$have_cuda])
  test $have_cuda = yes
}

# Usage: tilefly_cuda_try_root SOURCE DIR. The HPC SDK has its nvcc further down.
tilefly_cuda_try_root () {
  tilefly_prefix=`tilefly_cuda_folders "$[]2"`
  for tilefly_nvcc in bin/nvcc cuda/bin/nvcc compilers/bin/nvcc; do
    if test -n "$tilefly_prefix" && AS_EXECUTABLE_P(["$tilefly_prefix/$tilefly_nvcc"]); then
      tilefly_cuda_try_compiler "$[]1" "$tilefly_prefix/$tilefly_nvcc" "$tilefly_prefix"
      return
    fi
  done
  tilefly_cuda_note "$[]1" "there is no $[]2/bin/nvcc"
  return 1
}

tilefly_cuda_try_everywhere () {
  test -n "$CUDA_PATH" && tilefly_cuda_try_root CUDA_PATH "$CUDA_PATH" && return
  test -n "$CUDA_HOME" && tilefly_cuda_try_root CUDA_HOME "$CUDA_HOME" && return
  if tilefly_nvcc=`command -v nvcc`; then
    tilefly_cuda_try_compiler PATH "$tilefly_nvcc" && return
  else
    tilefly_cuda_note PATH "it has no nvcc"
  fi
  tilefly_usual='/usr/local/cuda /opt/cuda /usr/local/cuda-13* /usr/local/cuda-12* /opt/nvidia/hpc_sdk/*/* /usr'
  : "${tilefly_cuda_prefixes=$CONDA_PREFIX $tilefly_usual}"
  for tilefly_usual in $tilefly_cuda_prefixes; do
    test -d "$tilefly_usual" && tilefly_cuda_try_root "usual prefix" "$tilefly_usual" && return
  done
  tilefly_cuda_note "usual prefixes" "nothing usable in $tilefly_cuda_prefixes"
}

tilefly_cuda_search () {
  tilefly_cuda_tried= tilefly_cuda_seen=
  tilefly_cuda_asked=$with_cuda$with_cuda_arch$with_cuda_include$with_cuda_libdir$NVCC
  case $with_cuda in
    yes) tilefly_cuda_root= ;;
    *' '*) AC_MSG_ERROR([--with-cuda='$with_cuda' has a space, which make cannot handle. Name a link to it.]) ;;
    *) tilefly_cuda_root=$with_cuda ;;
  esac
  if test -n "$tilefly_cuda_root" && test ! -d "$tilefly_cuda_root"; then
    tilefly_cuda_note --with-cuda "there is no folder $tilefly_cuda_root"
  elif test -n "$NVCC"; then
    case $NVCC in
      /* | *' '*) ;;
      */*) NVCC=`pwd`/$NVCC ;;
      *) NVCC=`command -v "$NVCC" || AS_ECHO(["$NVCC"])` ;;
    esac
    tilefly_cuda_try_compiler NVCC "$NVCC" "$tilefly_cuda_root"
  elif test -n "$tilefly_cuda_root"; then
    tilefly_cuda_try_root --with-cuda "$tilefly_cuda_root"
  else
    tilefly_cuda_try_everywhere
  fi

  if test $have_cuda = yes; then
    test -z "$CUDA_PATH$CUDA_HOME" || test -z "$tilefly_cuda_tried" ||
      AC_MSG_WARN([using the CUDA in $CUDA_PREFIX, after passing over:$tilefly_cuda_tried])
  elif test -n "$tilefly_cuda_asked"; then
    AC_MSG_ERROR([CUDA was asked for, but cannot be used. Tried:$tilefly_cuda_tried
Name a toolkit with --with-cuda=DIR, where DIR/bin/nvcc exists, or build for the CPU with --without-cuda.
config.log has each command and its output.])
  else
    AC_MSG_NOTICE([going on without CUDA. Tried:$tilefly_cuda_tried])
  fi
}
])
