#!/bin/sh
# LAPACK's tests of its linear-equation routines. They exit with 0 whatever they find.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"

# The whole set makes a million tiny products, and each would wait for the link. A GPU gets a tenth: lines 2 to
# 10 become one m, two n, one count of right-hand sides and one block size with its crossover.
input_from() {
  if [ "$forced" = cpu ]; then
    cat "$1"
  else
    sed 1q "$1" && printf '%s\n' 1 50 2 '5 50' 1 15 1 20 1 && sed 1,10d "$1"
  fi
}

linear_equations() {
  need_tester "lapack/xlintst$1"
  # shellcheck disable=SC3045  # The testers keep large arrays on the stack, and every Linux shell has -s.
  ulimit -s "$(ulimit -H -s)"
  input_from "$netlib/lapack/${1}test.in" >input
  on_tilefly "$netlib/lapack/xlintst$1" <input
  expect_equal "$(grep -iE 'fail|\*\*\*' output)" ''
  expect_text output 'End of tests' 'GE routines passed the threshold' 'HH routines passed the threshold'
  case $1 in s | d) update=syrk ;; *) update=herk ;; esac
  expect_computed log "$forced" "${1}gemm_" "$1${update}_" "${1}trmm_" "${1}trsm_"
}

for type in s d c z; do check linear_equations $type; done
finish
