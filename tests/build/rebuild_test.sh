#!/bin/sh
# A changed header, flag or architecture rebuilds exactly what it touches. Our rules build three empty kernels.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
. "$test_source_dir/tests/build/kernel_project.sh"
cat >Makefile.am <<'END'
EXTRA_DIST =
CLEANFILES =
kernel_headers = src/kernels/shared.cuh
portable_kernels = src/kernels/alone.cu src/kernels/user.cu
hopper_kernels = src/kernels/hopper.cu
include build-aux/kernels.mk
END
: >src/kernels/shared.cuh
: >src/kernels/alone.cu
echo '#include "kernels/shared.cuh"' | tee src/kernels/user.cu >src/kernels/hopper.cu
autoreconf --install || fail "autoreconf failed"

# rebuilds 'NAME...' [MAKE-ARGUMENT...]
rebuilds() {
  wanted=$1
  shift
  "${MAKE:-make}" -C "$project/out" V=0 src/gpu/embedded_tables.S "$@" >made
  expect_equal "$(sed -n 's|^  [A-Z]* .*/\([a-z_]*\)\..*|\1|p' made | sort | xargs)" "$wanted"
}

architectures_rebuild() {
  (cd "$project/out" && ../configure -q --with-cuda-arch="$1")
  rebuilds "$2"
}

header_rebuilds() {
  echo '// changed' >>"$project/src/kernels/shared.cuh"
  rebuilds "$1"
}

check architectures_rebuild 80 'alone embedded_tables user'
check architectures_rebuild sm_80 ''
check architectures_rebuild 90 'alone embedded_tables hopper user'
check header_rebuilds 'embedded_tables hopper user'
check architectures_rebuild 80,90 'alone embedded_tables user'
check rebuilds '' CXXFLAGS=-O0
check rebuilds 'alone embedded_tables hopper user' NVCCFLAGS=-lineinfo
check rebuilds '' NVCCFLAGS=-lineinfo
check rebuilds 'alone embedded_tables hopper user' NVCCFLAGS=-lineinfo KERNEL_TUNING_FLAGS=--use_fast_math
finish
