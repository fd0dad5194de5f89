#!/bin/sh
# NumPy and Octave as the system has them, and the NumPy of PyPI if `python3` has that.
#
#   TILEFLY_TEST_PYTHON   an interpreter whose NumPy uses the system's BLAS
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"
python=${TILEFLY_TEST_PYTHON:-/usr/bin/python3}
products=$test_source_dir/tests/compat/blas/numpy_products.py

need_numpy() { "$python" -c 'import numpy' 2>/dev/null || skip "needs Debian's python3-numpy"; }

numpy_products_are_exact() {
  need_numpy
  on_tilefly "$python" "$products"
  for type in s d c z; do expect_computed log "$forced" "cblas_${type}gemm" "cblas_${type}syrk"; done
}

numpy_keeps_its_own_blas_for_small_products() {
  need_numpy
  preloaded TILEFLY_LOG=1 "$python" "$products" 2>log
  expect_text log 'cblas_dgemm: passed on, because it is small'
}

# It has a BLAS of its own, under other names.
products_of_pypis_numpy_are_exact() {
  python3 -c 'import numpy; numpy.show_config()' 2>/dev/null | grep -q 'scipy-openblas' ||
    skip "needs NumPy 2 from PyPI"
  on_tilefly python3 "$products"
  for type in s d c z; do
    expect_computed log "$forced" "scipy_cblas_${type}gemm64_" "scipy_cblas_${type}syrk64_"
  done
  preloaded TILEFLY_LOG=1 python3 "$products" 2>log
  expect_text log 'scipy_cblas_dgemm64_: passed on, because it is small'
}

# octave_tests FUNCTION SYMBOL
octave_tests() {
  need_programs octave-cli
  on_tilefly octave-cli --norc --no-history --quiet --eval "
    tests = fullfile (__octave_config_info__ ('octtestsdir'), 'libinterp', 'corefcn', '$1.cc-tst');
    [passed, all] = test (tests, 'quiet', stdout);
    exit (passed < all || all < 20)"
  expect_computed log "$forced" "$2"
}

check numpy_products_are_exact
check numpy_keeps_its_own_blas_for_small_products
check products_of_pypis_numpy_are_exact
check octave_tests dot dgemm_
check octave_tests lu dgemm_
finish
