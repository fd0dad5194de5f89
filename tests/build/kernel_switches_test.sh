#!/bin/sh
# Each word of --with-kernel-switches does to a built-in kernel what the manual says, through the real nvcc.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
. "$test_source_dir/tests/build/kernel_project.sh"
cat >Makefile.am <<'END'
EXTRA_DIST =
CLEANFILES =
kernel_headers =
portable_kernels = src/kernels/hungry.cu
hopper_kernels = src/kernels/gemm/split_hungry.cu
include build-aux/kernels.mk
END
mkdir src/kernels/gemm
ln -s "$test_source_dir/src/kernels/common" src/kernels
tee src/kernels/hungry.cu >src/kernels/gemm/split_hungry.cu <<'END'
#include "kernels/common/language.cuh"
struct Values { float* values; };
TILEFLY_KERNEL(hungry, Values, 1024, 1) {
  float held[80];
  TILEFLY_UNROLL
  for (int i = 0; i < 80; ++i) held[i] = arguments.values[i * 1024 + threadIdx.x];
  __syncthreads();
  TILEFLY_UNROLL
  for (int i = 0; i < 80; ++i) arguments.values[i * 999 + threadIdx.x] = held[i] * held[79 - i];
}
END
autoreconf --install || fail "autoreconf failed"

# Through the cache, only the first case pays for the checks of the host compiler.
configure() { "$project/configure" -q --cache-file="$scratch/cache" --with-cuda-arch=90 "$@" >messages 2>&1; }

# Builds both kernels, and leaves their intermediate files in `plain` and `split`.
build() {
  configure --enable-werror --with-kernel-switches="$1,keep=$PWD/kept" || fail "$(cat messages)"
  "${MAKE:-make}" V=0 src/gpu/embedded_tables.S >made 2>&1 || fail "$(cat made)"
  cat kept/hungry.fatbin/*.ptx >plain.ptx
  cat kept/hungry.fatbin/*.cubin >plain.cubin
  cat kept/split_hungry.hopper-fatbin/*.ptx >split.ptx
}

expect_no_text() { if grep -qF -e "$2" "$1"; then fail "$1 has '$2'"; fi; }
registers() { sed -n 's/.*Used \([0-9]*\) registers.*/\1/p' made | xargs; }

none_undoes_what_came_before() {
  build debug,fast-math,report,max-registers=32,none
  expect_no_text plain.ptx .ftz
  expect_no_text plain.ptx .maxnreg
  expect_no_text plain.cubin .debug_line
  expect_no_text made registers
}

debug_adds_debug_information() {
  build line-info,debug
  expect_text plain.cubin .debug_info .debug_line
}

tuning_spares_the_split_product() {
  build line-info,fast-math,max-registers=40,report
  expect_text plain.cubin .debug_line
  expect_no_text plain.cubin .debug_info
  expect_text plain.ptx mul.ftz.f32
  expect_no_text split.ptx .ftz
  expect_equal "$(registers)" '40 64'
}

generous_cap_keeps_the_launch_bounds() {
  build max-registers=255,report
  expect_equal "$(registers)" '64 64'
}

# refused LIST TEXT
refused() {
  if configure --with-kernel-switches="$1"; then fail "configure succeeded"; fi
  expect_text messages "$2"
}

check none_undoes_what_came_before
check debug_adds_debug_information
check tuning_spares_the_split_product
check generous_cap_keeps_the_launch_bounds
check refused debug,lineinfo '"lineinfo", which is no switch'
check refused max-registers=23 'from 24 to 255'
check refused keep=here 'absolute path'
check refused 'keep=/a"b' 'may hold only'
finish
