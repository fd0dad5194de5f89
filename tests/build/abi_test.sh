#!/bin/sh
# The ABI is the committed one, with CUDA or without. After adding to it, run describe-abi for a new baseline.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
here=$test_source_dir/tests/build
library=$test_build_dir/.libs/libtilefly.so
header=$test_source_dir/include/tilefly/graph.h  # It includes tilefly.h.
export CPATH="$test_source_dir/include"

need_shared() { [ -e "$library" ] || skip "no shared library was built"; }

symbols_match_the_baseline() {
  need_shared
  sh "$here/describe-abi" symbols "$library" | diff -u "$here/abi-symbols.txt" -
}

layouts_match_the_baseline() {
  [ "$(getconf LONG_BIT)" = 64 ] || skip "the baseline is for 64-bit systems"
  sh "$here/describe-abi" layouts "$header" | diff -u "$here/abi-layouts.txt" -
}

public_symbols_are_the_headers_functions() {
  ${CC:-cc} -E -P "$header" | grep -o 'tilefly_[a-z0-9_]*(' | tr -d '(' | sort -u >declared
  grep -v -e '^soname libtilefly.so.1$' -e '^tilefly_private_\*@@TILEFLY_PRIVATE$' "$here/abi-symbols.txt" |
    sed 's/@@TILEFLY_[0-9.]*$//' | sort | diff -u declared -
}

needs_only_the_language_runtimes() {
  need_shared
  objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }' >needed
  expect_text needed libc.so
  expect_equal "$(grep -E 'cu|nv|blas|blis|fftw|fmt|xxhash|mpi' needed)" ''
}

stack_is_not_executable() {
  need_shared
  expect_equal "$(readelf -lW "$library" | awk '$1 == "GNU_STACK" { print $7 }')" RW
}

# The layouts are those of the types that the header adds to tilefly.h.
mpi_library_matches_its_baseline_and_its_header() {
  library=${library%.so}-mpi.so header=${header%/*}/tilefly_mpi.h
  flags=$(sed -n 's/^MPI_CFLAGS = //p' "$test_build_dir/Makefile")
  [ -n "$flags" ] || skip "built without MPI"
  need_shared
  [ "$(getconf LONG_BIT)" = 64 ] || skip "the baseline is for 64-bit systems"
  sh "$here/describe-abi" symbols "$library" >exported
  CC="${CC:-cc} -I$test_source_dir/include $flags" sh "$here/describe-abi" layouts "$header" |
    sed -n '/^tilefly_mpi/,$p' | cat exported - | diff -u "$here/abi-mpi.txt" -
  grep -o '^[a-z].* tilefly_mpi_[a-z_]*(' "$header" | sed 's/.* //; s/($/@@TILEFLY_MPI_1/' | LC_ALL=C sort >declared
  sed 1d exported | diff -u declared -
}

check symbols_match_the_baseline
check layouts_match_the_baseline
check public_symbols_are_the_headers_functions
check needs_only_the_language_runtimes
check stack_is_not_executable
check mpi_library_matches_its_baseline_and_its_header
finish
