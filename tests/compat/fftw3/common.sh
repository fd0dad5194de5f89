# shellcheck shell=sh
# What the scripts in this folder share.
. "${test_source_dir:?}/tests/build/cases.sh"
library=$test_build_dir/.libs/libtilefly-fftw3.so
# Libtool leaves the libraries of a build tree where only this finds them all.
export LD_LIBRARY_PATH="$test_build_dir/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
# Neither libtilefly nor FFTW destroys its caches, which a sanitizer reports once they are unloaded.
export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"

need_shared() { [ -e "$library" ] || skip "no shared library was built"; }

# preloaded [VARIABLE=VALUE...] COMMAND...
preloaded() { env LD_PRELOAD="${LD_PRELOAD-}${test_sanitizer_libraries-} $library" "$@"; }

# expect_routes LOG ROUTES. Where the calls in LOG were computed: CPU, GPU or "passed on", joined by commas.
expect_routes() {
  expect_equal "$(sed -n 's/^tilefly: [ds]*fftwf*_execute[a-z0-9_]*: \([^,]*\), because.*/\1/p' "$1" |
    LC_ALL=C sort -u | paste -s -d , -)" "$2"
}

# Makes Tilefly compute every call, on a GPU if there is a real one, and sets `route` to where that is.
# shellcheck disable=SC2034  # for the callers
force_backend() {
  if [ "${TILEFLY_TEST_GPU-}" = real ]; then
    export TILEFLY_BACKEND=gpu
    route=GPU
  else
    export TILEFLY_BACKEND=cpu
    route=CPU
    # Only the stand-in needs the sanitizer, which other projects' programs may not bear.
    unset LD_PRELOAD
  fi
}
