# shellcheck shell=sh
# What the shell tests of libtilefly-blas share.
. "${test_source_dir:?}/tests/build/cases.sh"
library=$test_build_dir/.libs/libtilefly-blas.so

need_shared() { [ -e "$library" ] || skip "no shared library was built"; }

# Prints the setting that preloads the library. A sanitizer, the stand-in's or the build's, must come first.
preload_setting() { echo "LD_PRELOAD=${LD_PRELOAD-}${test_sanitizer_libraries-} $library"; }

# preloaded [VARIABLE=VALUE...] COMMAND...
preloaded() { env "$(preload_setting)" "$@"; }

# routines LETTER prints the names of level 3 in that type, as in dgemm.
routines() {
  for family in gemm symm syrk syr2k trmm trsm; do echo "$1$family"; done
  case $1 in c | z) for family in hemm herk her2k; do echo "$1$family"; done ;; esac
}

# places LOG prints the log's lines on the program's calls, as in "dgemm_: CPU, because the back end is cpu".
places() { sed -n 's/^tilefly: \(\([a-z_]*cblas_[a-z2]*\|[a-z0-9_]*_\): \(CPU\|GPU\|passed on\), .*\)/\1/p' "$1"; }

# expect_computed LOG BACK-END SYMBOL...
expect_computed() {
  places "$1" >found
  backend=$2
  shift 2
  expect_equal "$(grep -v -e "because the back end is $backend$" -e 'CPU, because it is small$' found)" ''
  for symbol; do
    grep -q "^$symbol: .*the back end is $backend$" found || fail "Tilefly did not compute $symbol: $(cat found)"
  done
}
