#!/bin/sh
# FFTW's own verifier passes, linked with our library.
#   TILEFLY_FFTW_VERIFIER   a folder that build-verifier has filled; by default it fills one in the build tree
#   TILEFLY_FFTW_PROBLEMS   about how many random problems to try in each precision
#   TILEFLY_FFTW_SEED       which ones
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/fftw3/common.sh"
need_shared
need_programs perl
force_backend

# A GPU compiles a kernel or two for each problem.
if [ "$route" = GPU ]; then problems=100; else problems=450; fi
problems=${TILEFLY_FFTW_PROBLEMS:-$problems}
problems_per_count=15

verifier=${TILEFLY_FFTW_VERIFIER:-$test_build_dir/test-cache/fftw-verifier}
if [ -z "${TILEFLY_FFTW_VERIFIER-}" ] && [ ! -e "$verifier/check.pl" ]; then
  sh "$test_source_dir/tests/compat/fftw3/build-verifier" "$verifier" "$library" || exit
fi
case $verifier in /*) ;; *) verifier=$test_source_dir/$verifier ;; esac
[ -e "$verifier/check.pl" ] || fail "$verifier has no check.pl"

# verify PRECISION OPTION...
verify() {
  ln -s "$verifier/bench-$1" bench
  if [ "$1" = double ]; then tolerance=1e-12; else tolerance=1e-4; fi
  shift
  # shellcheck disable=SC2016  # for Perl
  TILEFLY_LOG=1 perl -e 'srand(shift); $script = shift; do $script; die $@ if $@' "${TILEFLY_FFTW_SEED:-1}" \
    "$verifier/check.pl" --estimate --verbose "$@" "./bench --verify-tolerance $tolerance" >report 2>log ||
    fail "$(grep -v '^tilefly:' log | tail; tail -n 5 report)"
  # It exits with 0 if the verifier is killed. A problem that has passed leaves its name and three errors.
  asked=$(grep -o -e '--verify ' report | wc -l)
  passed=$(grep -cE '^[^ ]+( [0-9][-+.e0-9]*){3}$' report)
  expect_equal "$passed" "$asked"
  expect_routes log "$route"
  echo "# $passed problems passed on the $route" >&3
}

random_problems() { verify "$1" --random --count=$(((problems + problems_per_count - 1) / problems_per_count)); }

# More than 5000 tiny copies and transposes.
transposes() {
  [ "$route" = CPU ] || skip "too many problems for a GPU"
  verify "$1" -0d
}

exec 3>&1
check random_problems double
check random_problems single
check transposes double
finish
