#!/bin/sh
# LAPACK's tests of its linear-equation routines. They exit with 0 whatever they find.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"

linear_equations() {
  need_tester "lapack/xlintst$1"
  # shellcheck disable=SC3045  # The testers keep large arrays on the stack, and every Linux shell has -s.
  ulimit -s "$(ulimit -H -s)"
  on_tilefly "$netlib/lapack/xlintst$1" <"$netlib/lapack/${1}test.in"
  expect_equal "$(grep -iE 'fail|\*\*\*' output)" ''
  expect_text output 'End of tests' 'GE routines passed the threshold' 'HH routines passed the threshold'
  case $1 in s | d) update=syrk ;; *) update=herk ;; esac
  expect_computed log $forced "${1}gemm_" "$1${update}_" "${1}trmm_" "${1}trsm_"
}

for type in s d c z; do check linear_equations $type; done
finish
