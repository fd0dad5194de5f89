#!/bin/sh
# The examples print what they should, the guide quotes them truly, and the library can be unloaded.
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

# shellcheck disable=SC2016  # Markdown's fences
quoted=$(sed -n '/^```c\(pp\)\{0,1\}$/,/^```$/{/^```/d;/^$/d;s/^/  /;p;}' "$test_source_dir/docs/guide.md")
strays=$(printf '%s\n' "$quoted" |
  grep -vxF -f "$test_source_dir/examples/spectrum.c" -f "$test_source_dir/examples/similar_frames.cpp")
expect "the guide's code is from the examples" "quotes;" "${quoted:+quotes};$strays"

library=$test_build_dir/.libs/libtilefly.so
if [ -e "$library" ]; then
  expect "dlclose, with threads and plans alive" "exit 0" \
    "$("$test_build_dir/tests/api/unload" "$library" 2>&1; echo "exit $?")"
else
  echo "ok - dlclose # SKIP there is no shared library"
fi
exit $status
