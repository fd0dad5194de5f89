#!/bin/sh
# NumPy and Octave, as the system has them.
#
#   TILEFLY_TEST_PYTHON   an interpreter whose NumPy uses the system's BLAS
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"
# The NumPy of PyPI has a BLAS of its own, under other names.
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
check octave_tests dot dgemm_
check octave_tests lu dgemm_
finish
