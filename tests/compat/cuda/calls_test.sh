#!/bin/sh
# Runs the program `calls` under `tilefly exec`, on NVIDIA's libraries or, beside the stand-in, on their mocks.
. "${test_source_dir:?}/tests/build/cases.sh"
here=$test_build_dir/tests/compat/cuda
[ -x "$here/calls" ] || skip "the drop-ins for cuFFT and cuBLAS were not built"
case $TILEFLY_TEST_GPU in
  none) skip "no GPU and no stand-in" ;;
  standin) export LD_LIBRARY_PATH="$here/.libs:$LD_LIBRARY_PATH" ;;
  *) export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${CUDA_LIBRARY_PATH-}" ;;
esac

# suites BACK-END PATTERN
suites() {
  TILEFLY_BACKEND=$1 "$test_build_dir/tilefly" exec --report -- "$here/calls" --gtest_color=no --gtest_filter="$2" ||
    failures=$((failures + 1))
}

suites gpu 'Forced*'
suites auto 'Automatic*'
finish
