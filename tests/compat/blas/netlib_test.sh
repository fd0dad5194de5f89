#!/bin/sh
# Netlib's testers of level 3. They exit with 0 whatever they find, so their reports are read.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"

# Each routine passes once for its errors, and once for each layout.
fortran_tester() {
  need_tester "blas/xblat3$1"
  with_larger_sizes "$netlib/blas/${1}blat3.in"
  on_tilefly "$netlib/blas/xblat3$1" <input
  expect_passes "${1}blat3.out" $((2 * $(routines "$1" | wc -l)))
  # shellcheck disable=SC2046  # one symbol a line
  expect_computed log "$forced" $(routines "$1" | sed 's/$/_/')
}

cblas_tester() {
  need_tester "blas/x${1}cblat3"
  with_larger_sizes "$netlib/blas/${1}in3"
  on_tilefly "$netlib/blas/x${1}cblat3" <input
  expect_passes output $((3 * $(routines "$1" | wc -l)))
  # shellcheck disable=SC2046  # one symbol a line
  expect_computed log "$forced" $(routines "$1" | sed 's/^/cblas_/')
}

for type in s d c z; do
  check fortran_tester $type
  check cblas_tester $type
done
finish
