#!/bin/sh
# Netlib's testers of level 3. They exit with 0 whatever they find, so their reports are read.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"

# 65 is the most that the testers have room for.
with_larger_sizes() {
  sed 's/^\([0-9] \)\{6\}/0 1 7 31 33 65 /' "$1" >input
  expect_text input '33 65'
}

# expect_passes REPORT COUNT
expect_passes() {
  expect_equal "$(grep -E 'FAIL|FATAL|SUSPECT|\*{5}' "$1")" ''
  expect_equal "$(grep -c PASSED "$1")" "$2"
}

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
