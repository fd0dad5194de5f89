#!/bin/sh
# The installed make rule and CMake function for `tilefly generate` work as the manual shows them.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/consumers/installed.sh"
need_cuda
need_library libtilefly.so
[ -x "$root${test_bindir:?}/tilefly" ] || skip "the program was not built"
prefix=$(pkg-config --variable=prefix tilefly)
export TILEFLY_CACHE_DIR="$scratch/cache" CC="${CC:-cc} $sanitizers"

# from_the_manual LANGUAGE
from_the_manual() {
  cp "$test_source_dir/tests/generate/caller.c.in" program.c
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$test_source_dir/docs/generate.md" | sed '1d; $d'
}

# The first value is the sum of the first 60 samples.
expect_first_value() { expect_equal "$("$1" host | sed -n 1p)" "$2"; }

make_rule_follows_the_problem() {
  PATH=$root$test_bindir:$PATH
  from_the_manual make >Makefile
  printf '# A comment\nrfft f32 3x60\n' >spectrum.problem
  "${MAKE:-make}"
  expect_first_value ./program 476
  "${MAKE:-make}" --question
  echo 'rfft f32 3x60 scale=2' >spectrum.problem
  "${MAKE:-make}" --what-if=spectrum.problem
  expect_first_value ./program 952
}

make_rule_runs_once_for_both_files_in_any_folder() {
  sub="it's&\"\`odd\`"
  mkdir "$sub"
  echo 'dct2 f32 8' >"$sub/cosines.problem"
  set -- "${MAKE:-make}" -j2 -f "$(pkg-config --variable=generate_rule tilefly)" TILEFLY="$root$test_bindir/tilefly"
  if "$@" "$sub/cosines.h" 2>messages; then fail "it ran without architectures"; fi
  expect_text messages 'set TILEFLY_ARCH'
  "$@" TILEFLY_ARCH=90 TILEFLY_GENERATE_FLAGS='--emit plan' "$sub/libcosines.a" "$sub/cosines.h" >commands
  expect_equal "$(grep -c ' generate ' commands)" 1
  expect_text "$sub/cosines.plan.txt" 'cosines: dct2 f32 8'
}

cmake_function_follows_its_arguments() {
  need_programs cmake
  {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(user C)' 'add_executable(program program.c)'
    from_the_manual cmake
  } >CMakeLists.txt
  cmake -DCMAKE_PREFIX_PATH="$prefix" -S . -B build
  cmake --build build
  expect_first_value build/program 476
  cmake --build build >again
  expect_equal "$(grep Generating again)" ''
  sed -i 's/3x60" ARCHITECTURES 80 90/3x60 scale=2" ARCHITECTURES 90 FLAGS --emit plan/' CMakeLists.txt
  cmake -S . -B build
  cmake --build build
  expect_first_value build/program 952
  expect_text build/tilefly-spectrum/spectrum.plan.txt sm_90

  sed -i 's/PROBLEM "\(.*\)"/PROBLEM \1/' CMakeLists.txt
  if cmake -S . -B build 2>messages; then fail "a problem without quotes was taken"; fi
  expect_text messages quotes
}

check make_rule_follows_the_problem
check make_rule_runs_once_for_both_files_in_any_folder
check cmake_function_follows_its_arguments
finish
