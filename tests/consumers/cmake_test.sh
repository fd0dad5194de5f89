#!/bin/sh
# find_package(Tilefly) works on a tree that is not where it was configured to be.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/consumers/installed.sh"
need_programs cmake ctest
version=$(pkg-config --modversion tilefly)
prefix=$(pkg-config --variable=prefix tilefly)

configure() { cmake -DCMAKE_PREFIX_PATH="$prefix" -B build "$@" >messages 2>&1; }

example_builds_and_passes() {
  configure -S "$examples" || fail "$(cat messages)"
  cmake --build build
  [ ! -e "$libdir/libtilefly.so" ] || expect_equal "$(needed_tilefly build/product)" libtilefly.so.1
  [ ! -e "$libdir/libtilefly.a" ] || expect_equal "$(needed_tilefly build/round_trip && echo static)" static
  cd build && ctest --output-on-failure
}

# finds ARGUMENTS [CMAKE-OPTION...]. Asks twice, as a project with subfolders may.
finds() {
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(user NONE)
find_package(Tilefly $1 REQUIRED PATHS \${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH)
find_package(Tilefly REQUIRED)
get_target_property(library Tilefly::tilefly IMPORTED_LOCATION)
message("found \${library}")
END
  shift
  rm -rf build
  configure -S . -DTilefly_DIR="$libdir/cmake/Tilefly" -DCMAKE_PREFIX_PATH= "$@"
}

is_found() { finds "$@" || fail "$(cat messages)"; }

# is_refused TEXT ARGUMENTS [CMAKE-OPTION...]
is_refused() {
  text=$1
  shift
  if finds "$@"; then fail "it was found"; fi
  tr -s ' \n' ' ' <messages >joined
  expect_text joined "$text"
}

versions_are_compared() {
  for request in '' 0.0.1 "$version EXACT" "0...$version" "0...<99"; do is_found "$request"; done
  for request in 99 "$version.1" '0.0.1 EXACT' "0...<$version" 0...0.0.1; do is_refused "version: $version" "$request"; done
  is_refused 'for pointers of' '' -DCMAKE_SIZEOF_VOID_P=2
}

static_library_serves_alone() {
  need_library libtilefly.a
  rm -f "$libdir"/libtilefly.so*
  is_found 'COMPONENTS static'
  expect_text messages "found $libdir/libtilefly.a"
  is_refused "has no library 'shared'" 'COMPONENTS shared'
}

link_to_the_libraries_is_followed() {
  ln -s "$libdir" lib
  is_found '' -DTilefly_DIR="$PWD/lib/cmake/Tilefly"
}

missing_headers_are_named() {
  rm -r "$(pkg-config --variable=includedir tilefly)"
  is_refused 'its headers are not in' ''
}

check example_builds_and_passes
check versions_are_compared
check link_to_the_libraries_is_followed
check static_library_serves_alone
check missing_headers_are_named
finish
