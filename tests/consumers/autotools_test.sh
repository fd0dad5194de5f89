#!/bin/sh
# Another project builds ordinary CUDA into a Libtool library, with the installed macro and rule.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/consumers/installed.sh"
need_cuda
need_programs autoreconf libtoolize
project=$scratch/project
cp -R "$examples/autotools" "$project"
chmod -R u+w "$project"
ACLOCAL_PATH=$root${test_datadir:?}/aclocal "$project/bootstrap" >"$scratch/messages" 2>&1 || fail "$(cat "$scratch/messages")"
mkdir "$scratch/build"
unset NVCC

in_build() { "${MAKE:-make}" -C "$scratch/build" "$@" >made 2>&1 || fail "$(cat made)"; }
compiles() { in_build V=0 "$@" && grep -c '^  NVCC' made; }

# With a distribution's flags, which nvcc and Libtool each would choke on or rewrite if they saw them all.
builds_outside_its_source() {
  (cd "$scratch/build" && "$project/configure" -q --prefix="$scratch/prefix" --with-cuda="${CUDA_PREFIX:?}" \
    --with-cuda-arch=80 CPPFLAGS='-Wdate-time -D_FORTIFY_SOURCE=2' CXXFLAGS="$sanitizers -O2 -flto -pedantic" \
    NVCCFLAGS='-Xcompiler -Wall,-Wextra')
  expect_equal "$(compiles install)" 1
}

libraries_hold_the_kernel() {
  for library in libpower.so libpower.a; do
    objdump -h "$scratch/prefix/lib/$library" >sections
    expect_text sections .nv_fatbin
  done
  objdump -p "$scratch/prefix/lib/libpower.so" | grep NEEDED >needed
  expect_text needed libcudart.so
  expect_equal "$(grep -e cufft -e cublas needed)" ''
  # shellcheck disable=SC2086  # a command and its flags
  (cd "$scratch/build" && ./libtool --quiet --mode=link --tag=CXX ${CXX:-c++} $sanitizers -static \
    -o "$scratch/prefix/bin/static_tone" tone.o libpower.la)
  expect_equal "$(objdump -p "$scratch/prefix/bin/static_tone" | grep 'NEEDED.*power')" ''
}

# Without a GPU, it gets as far as asking the CUDA runtime for one.
program_starts() {
  "$scratch/prefix/bin/$1" >output || expect_equal "$?, $(cat output)" '77, There is no GPU.'
}

program_finds_the_tone() { run_on_real_gpu "$scratch/prefix/bin/$1"; }

only_a_changed_header_or_flag_rebuilds() {
  expect_equal "$(compiles power.lo)" 0
  echo '// changed' >>"$project/power.h"
  expect_equal "$(compiles power.lo)" 1
  # This is only a matter of the rule, so a command that is quick to fail will do.
  "${MAKE:-make}" -C "$scratch/build" power.lo NVCCFLAGS=-arch=unknown >made 2>&1 || :
  expect_text made 'nvcc fatal'
}

distclean_leaves_nothing() {
  in_build distclean
  expect_equal "$(find "$scratch/build" -type f)" ''
}

check builds_outside_its_source
check libraries_hold_the_kernel
for program in tone static_tone; do
  check program_starts $program
  check program_finds_the_tone $program
done
check only_a_changed_header_or_flag_rebuilds
check distclean_leaves_nothing
finish
