#!/bin/sh
# Netlib's testers of level 3, with every product forced on one solver.
#
#   TILEFLY_TEST_SOLVERS   those to try; by default all below
# shellcheck disable=SC2317  # cases are called through `check`
stand_in_preload=${LD_PRELOAD-}
. "${test_source_dir:?}/tests/compat/blas/conformance.sh"
[ "${TILEFLY_TEST_GPU-}" != none ] || skip "needs a GPU or its stand-in"
export LD_PRELOAD="$stand_in_preload"

# The forcer can come between the drop-in and libtilefly only where they are separate libraries.
library="$test_build_dir/tests/compat/blas/.libs/solver_forcer.so $test_build_dir/.libs/libtilefly-blas.so"
forced=gpu

# The stand-in has time for gemm alone, at one size.
write_input() {
  if [ "$TILEFLY_TEST_GPU" = real ]; then
    with_larger_sizes "$netlib/blas/${1}blat3.in"
    routines "$1" >tested
  else
    sed -e '/NUMBER OF VALUES/s/^[0-9]/1/' -e 's/^\([0-9] \)\{6\}/7 /' -e '/ALPHA\|BETA/s/^[^ ]*0\.0[^ ]* [^ ]* //' \
      -e '/GEMM /!s/^\([A-Z0-9]* *\)T PUT/\1F PUT/' "$netlib/blas/${1}blat3.in" >input
    echo "${1}gemm" >tested
  fi
}

# tester SOLVER LEAST-K TYPE
tester() {
  case " ${TILEFLY_TEST_SOLVERS:-$1} " in *" $1 "*) ;; *) skip "it is not in TILEFLY_TEST_SOLVERS" ;; esac
  need_tester "blas/xblat3$3"
  "$test_build_dir/tilefly" explain "gemm c64 8x8x$2 memory=device solver=$1" >explained 2>&1 ||
    { grep -q " $1: it needs" explained && skip "this GPU cannot run it"; } || fail "$(cat explained)"
  write_input "$3"
  on_tilefly TILEFLY_TEST_SOLVER="$1" TILEFLY_TEST_DEPTH="$2" "$netlib/blas/xblat3$3" <input
  expect_passes "${3}blat3.out" $((2 * $(wc -l <tested)))
  # shellcheck disable=SC2046  # one symbol a line
  expect_computed log gpu $(sed 's/$/_/' tested)
  grep -q "by staging+$1 (forced)" log || fail "$1 computed nothing: $(head log)"
}

for type in d c z; do
  check tester residue 128 $type
  check tester residue-mma 128 $type
done
for type in s c; do
  check tester bf16x6 32 $type
  check tester split 256 $type
done
for type in s d c z; do check tester dmma 1 $type; done
finish
