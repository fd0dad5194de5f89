# shellcheck shell=sh
# What the tests that run other projects' programs on the BLAS drop-in share.
#
#   TILEFLY_TEST_NETLIB   a folder that holds copies of Debian's /usr/lib/*/blas and /usr/lib/*/lapack
. "${test_source_dir:?}/tests/compat/blas/drop_in.sh"
library=$test_build_dir/.libs/libtilefly-preload.so
need_shared

if [ "${TILEFLY_TEST_GPU-}" = real ]; then
  forced=gpu
else
  # The stand-in is too slow for these programs, and they have no use for its sanitizer.
  forced=cpu
  unset LD_PRELOAD
fi

# on_tilefly COMMAND... leaves its output in the file `output`, and its errors and our log in `log`.
on_tilefly() {
  preloaded TILEFLY_BACKEND=$forced TILEFLY_LOG=1 "$@" >output 2>log ||
    fail "exit status $?: $(tail -n 20 output) $(grep -v '^tilefly: gemm' log | tail -n 20)"
}

# need_tester PATH sets $netlib to the folder that has it. The testers get the reference libraries from beside
# them: a tuned LAPACK would do much of its work without calling the BLAS by name.
need_tester() {
  for netlib in ${TILEFLY_TEST_NETLIB:-/usr/lib/*}; do
    [ -x "$netlib/$1" ] || continue
    export LD_LIBRARY_PATH="$netlib/blas:$netlib/lapack${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    return
  done
  skip "needs $1, from Debian's lib${1%/*}-test"
}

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
