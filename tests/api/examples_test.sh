#!/bin/sh
# The examples print what they should, the manual quotes them truly, and the library can be unloaded.
# shellcheck disable=SC2154
set -u
status=0

expect() {
  if [ "$2" = "$3" ]; then
    echo "ok - $1"
  else
    printf 'not ok - %s\n  expected: %s\n  got: %s\n' "$1" "$2" "$3"
    status=1
  fi
}

expect "the C example" "The tone is at 440 Hz." "$("$test_build_dir/examples/spectrum" 2>&1)"
expect "the C++ example" "Frame 0 against each frame: 1.000 0.000 1.000 0.000" \
  "$("$test_build_dir/examples/similar_frames" 2>&1)"

expect "the matched filter" "The chirp starts at sample 12345." "$("$test_build_dir/examples/matched_filter" 2>&1)"
expect "the speech front end" "Frame 0 is loudest in band 10, and frame 97 in band 30." \
  "$("$test_build_dir/examples/speech_front_end" 2>&1)"

expect "a batch of frames" "The last frame sums to 399600." "$("$test_build_dir/examples/frames" 2>&1)"
expect "a table of pointers" "The rows sum to 6, 15, 1 and 2." "$("$test_build_dir/examples/pointer_table" 2>&1)"
expect "ported calls" "the first image sums to 6, and c is 112 230" "$("$test_build_dir/examples/ported" 2>&1)"
expect "a box of plane waves" "At a third of its period the wave is -0.500, and frequency -1 comes back as 0.500." \
  "$("$test_build_dir/examples/plane_waves" 2>&1)"

place=GPU side=16
[ "${TILEFLY_TEST_GPU:-none}" != none ] || place=CPU
# The stand-in would take minutes.
[ "${TILEFLY_TEST_GPU-}" != real ] || side=256
expect "a bank of matched filters" "Each of 3 signals matches its own chirp best, on the $place." \
  "$("$test_build_dir/examples/filter_bank" 2>&1)"
expect "the Poisson solver" "The solution on $side^3 points is right, on the $place." \
  "$("$test_build_dir/examples/poisson" $side 2>&1)"

compiled=$(cd "$test_source_dir" &&
  sed 's/^ *//' examples/*.c examples/*.cpp src/solvers/convolution/swapped.cpp tests/graph/manual_test.cpp)
for page in README docs/guide docs/signals docs/products docs/expressions docs/mpi docs/porting docs/adding-a-solver; do
  # shellcheck disable=SC2016  # Markdown's fences
  quoted=$(sed -n '/^```c\(pp\)\{0,1\}$/,/^```$/{/^```/d;/^$/d;s/^ *//;p;}' "$test_source_dir/$page.md")
  strays=$(printf '%s\n' "$quoted" | grep -vxF "$compiled")
  expect "the code in $page.md is compiled" "quotes;" "${quoted:+quotes};$strays"
done

unlisted=$(sed -n 's/^\(tilefly_[a-z0-9_]*\)@.*/\1/p' "$test_source_dir/tests/build/abi-symbols.txt" |
  while read -r name; do grep -qw "$name" "$test_source_dir/docs/reference.md" || echo "$name"; done)
expect "the reference lists every function" "" "$unlisted"

library=$test_build_dir/.libs/libtilefly.so
if [ -e "$library" ]; then
  # libtilefly never destroys its caches, which a sanitizer reports once it is unloaded.
  export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"
  expect "dlclose, with threads and plans alive" "exit 0" \
    "$("$test_build_dir/tests/api/unload" "$library" 2>&1; echo "exit $?")"
else
  echo "ok - dlclose # SKIP there is no shared library"
fi
exit $status
