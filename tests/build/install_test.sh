#!/bin/sh
# What make install leaves is enough for a user.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
root=$scratch/root
libdir=$root${test_libdir:?run this test through make check}
program=$root${test_bindir:?}/tilefly
"${MAKE:-make}" -s -C "$test_build_dir" install DESTDIR="$root" || fail "make install failed"
export PKG_CONFIG_LIBDIR="$libdir/pkgconfig" PKG_CONFIG_SYSROOT_DIR="$root"
export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1
unset PKG_CONFIG_PATH LD_LIBRARY_PATH

# shellcheck disable=SC2046,SC2086  # lists of flags
build_consumer() {
  need_programs pkg-config
  ${CC:-cc} ${CFLAGS-} -std=c99 -pedantic -Wall -Wextra -Werror -o consumer "$test_source_dir/tests/build/consumer.c" \
    $(pkg-config "$@" --cflags --libs tilefly)
}

c99_program_links_the_shared_library() {
  [ -e "$libdir/libtilefly.so" ] || skip "no shared library was built"
  build_consumer
  objdump -p consumer | grep 'NEEDED *libtilefly.so.1$'
  LD_LIBRARY_PATH=$libdir ./consumer
}

c99_program_links_the_static_library() {
  [ -e "$libdir/libtilefly.a" ] || skip "no static library was built"
  # The linker takes the archive from the first folder that has the library in any form.
  cp "$libdir/libtilefly.a" .
  CFLAGS="${CFLAGS-} -L."
  build_consumer --static
  expect_equal "$(objdump -p consumer | grep 'NEEDED.*tilefly')" ''
  ./consumer
}

# Without its cache, the loader knows only the system's own folders, wherever the toolkit is registered.
toolkit_off_the_loaders_path_is_found() {
  [ -n "${CUDA_LIBRARY_PATH-}" ] || skip "built without CUDA"
  [ -x "$program" ] || skip "the program was not built"
  loader=$(readelf -lW "$program" | sed -n 's/.*interpreter: \(.*\)\]/\1/p')
  "$loader" --inhibit-cache --library-path "$libdir" "$program" info >report
  for name in nvrtc cufft cublas; do
    opened=$(grep -o "/[^ ]*/lib$name\.so[.0-9]*" report) || fail "lib$name was not opened: $(cat report)"
    [ -f "$opened" ] || fail "$opened does not exist"
  done
}

macro_is_installed() {
  cmp "$test_source_dir/acinclude/tilefly_check_cuda.m4" "$root${test_datadir:?}/aclocal/tilefly_check_cuda.m4"
}

uninstall_leaves_no_file() {
  "${MAKE:-make}" -s -C "$test_build_dir" uninstall DESTDIR="$root"
  expect_equal "$(find "$root" ! -type d)" ''
}

check c99_program_links_the_shared_library
check c99_program_links_the_static_library
check toolkit_off_the_loaders_path_is_found
check macro_is_installed
check uninstall_leaves_no_file
finish
