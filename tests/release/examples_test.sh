#!/bin/sh
# The examples of release 0.1.0, from which its manual quoted, still work. Other tests build and run today's, so this
# one takes only those that have changed: examples.diff turns them back, and examples.cksum shows that it does.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
need_programs patch
[ -x "$test_build_dir/libtool" ] || skip "needs the build tree"
stored=$test_source_dir/tests/release

cp -R "$test_source_dir/examples" "$scratch"
chmod -R u+w "$scratch/examples"
patch --quiet -d "$scratch" -p1 <"$stored/examples.diff" || fail "examples.diff must lead back to the release"

all_are_as_released() {
  # shellcheck disable=SC2046  # a list of files
  (cd "$scratch" && cksum $(cut -d ' ' -f 3 "$stored/examples.cksum")) | diff -u "$stored/examples.cksum" -
  expect_equal "$(sed -n 's|^+++ b/examples/||p' "$stored/examples.diff" | xargs)" 'filter_bank.cpp poisson.cpp'
}

# prints TEXT EXAMPLE [ARGUMENT...]
prints() {
  text=$1 example=$2
  shift 2
  # shellcheck disable=SC2086  # lists of flags
  env -u LD_PRELOAD "$test_build_dir/libtool" --quiet --tag=CXX --mode=link $CXX $sanitizers -std=c++17 -no-install \
    -I"$test_source_dir/include" -o program "$scratch/examples/$example" "$test_build_dir/libtilefly.la"
  ./program "$@" >output
  expect_text output "$text"
}

check all_are_as_released
check prints 'Each of 3 signals matches its own chirp best' filter_bank.cpp
check prints 'The solution on 16^3 points is right' poisson.cpp 16
finish
