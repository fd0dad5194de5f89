#!/bin/sh
# BART, an MRI toolbox that calls both FFTW and CBLAS, gives the same images under `tilefly exec`.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
need_programs bart
[ -e "$test_build_dir/.libs/libtilefly-fftw3.so.1" ] || skip "needs a shared build"
unset LD_PRELOAD
if [ "${TILEFLY_TEST_GPU-}" = real ]; then backend=gpu place=GPU; else backend=cpu place=CPU; fi

with_tilefly() { TILEFLY_BACKEND=$backend "$test_build_dir/tilefly" exec --report -- bart "$@" 2>>report; }

expect_computed() {
  grep -qE "^$1 .* $place +the back end is $backend" report || fail "$1 did not run on the $place: $(cat report)"
}

# A round trip would hide a wrong sign.
a_lone_transform_agrees() {
  bart phantom -x 64 -s 8 image
  bart fft 3 image theirs
  with_tilefly fft 3 image ours
  expect_computed 'fftwf_execute[a-z_]*'
  bart nrmse -t 1e-5 theirs ours
  bart fft -i 3 image inverse
  if bart nrmse -t 1e-5 inverse ours; then fail "the comparison cannot tell the two directions apart"; fi
}

a_reconstruction_agrees() {
  bart phantom -x 64 -s 8 -k samples
  bart ecalib -m1 samples their_maps
  bart pics -S -l2 -r0.001 -i30 samples their_maps theirs
  with_tilefly ecalib -m1 samples our_maps
  with_tilefly pics -S -l2 -r0.001 -i30 samples our_maps ours
  expect_computed 'fftwf_execute[a-z_]*'
  expect_computed '(cblas_)?c(gemm|herk|syrk)_?'
  bart nrmse -t 1e-4 theirs ours
}

check a_lone_transform_agrees
check a_reconstruction_agrees
finish
