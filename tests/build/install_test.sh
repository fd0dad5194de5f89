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

every_header_and_example_is_installed() {
  cd "$test_source_dir" || exit
  for file in include/tilefly/*.h include/tilefly/*.hpp "$test_build_dir"/include/tilefly/*.f90; do
    case $file in *_mpi.*) [ -e "$libdir/pkgconfig/tilefly-mpi.pc" ] || continue ;; esac
    cmp "$file" "$(find "$root" -path "*/tilefly/${file##*/}")"
  done
  manual=$(dirname "$(find "$root" -name guide.md)")
  for file in examples/*.c examples/*.cpp $(find examples/consumers -type f ! -name local.mk); do
    cmp "$file" "$manual/$file"
  done
}

installed_manual_has_no_dead_link() {
  cd "$(dirname "$(find "$root" -name guide.md)")" || exit
  links=$(grep -ohE '\]\([[:alnum:]._/-]+[#)]' ./*.md | sed -E 's/^..|.$//g' | sort -u)
  expect_equal "$(echo "$links" | grep -cx 'guide.md\|examples/spectrum.c')" 2
  for link in $links; do [ -e "$link" ] || fail "a page links to $link, which is not installed"; done
}

make_here() { "${MAKE:-make}" -s -C "$test_build_dir" "$@"; }

installcheck_passes_with_the_builders_flags() {
  need_programs pkg-config
  make_here installcheck DESTDIR="$root" LDFLAGS="-Wl,-Map=$PWD/map"
  expect_text map tilefly
}

installcheck_notices_a_missing_library() {
  cp -RP "$root" broken
  rm "broken$test_libdir"/libtilefly-fftw3.*
  ! make_here installcheck DESTDIR="$PWD/broken" || fail "it passed"
}

stray_paths() { sh "$test_source_dir/tests/build/stray-paths" "$@"; }

# Debug information names the source, unless the builder maps that with -ffile-prefix-map.
no_build_path_stub_folder_or_needless_run_path() {
  case $test_libdir:${CUDA_PREFIX-} in
    *"$test_build_dir"/* | *"$test_source_dir"/*) skip "the prefix or the toolkit is inside this tree" ;;
  esac
  cp -RP "$root" stripped
  find stripped -type f \( -name '*.so.*' -o -name '*.a' -o -path "stripped$test_bindir/*" \) \
    -exec strip --strip-debug --remove-section='.gnu.*lto_*' {} +
  needed=$test_libdir
  searched=$("$test_build_dir/libtool" --config | sed -n 's/^sys_lib_dlsearch_path_spec="\(.*\)"/\1/p')
  case " $searched " in *" $test_libdir "*) needed= ;; esac
  expect_equal "$(stray_paths stripped "$needed" "$test_build_dir" "$test_source_dir")" ''
}

# shellcheck disable=SC2086  # a command
stray_paths_are_seen() {
  mkdir root
  echo 'Libs: -L/build/.libs' >root/flags
  echo 'tests/build/ and /builder' >root/innocent
  echo '/cuda/lib64/stubs' >root/stubs
  echo 'int main(void) { return 0; }' | ${CC:-cc} -x c -o root/program -Wl,-rpath,/elsewhere -
  expect_equal "$(stray_paths root /lib /build | cut -d : -f 1 | xargs)" 'root/flags root/stubs root/program'
}

# loader_cache_is EXPECTED KNOWN-FOLDER DESTDIR
loader_cache_is() {
  echo kept >cache
  # shellcheck disable=SC2016  # for the mock
  printf 'if [ "$1" = -vNX ]; then echo "%s: (from ld.so.conf)"; else echo renewed >"%s"; fi\n' "$2" "$PWD/cache" >mock
  make_here install-exec-hook LDCONFIG="sh $PWD/mock" DESTDIR="$3"
  expect_equal "$(cat cache)" "$1"
}

loader_cache_is_renewed_only_where_that_helps() {
  loader_cache_is renewed "$test_libdir" ''
  loader_cache_is kept "$test_libdir" "$root"
  loader_cache_is kept "$test_libdir/other" ''
}

# every_file_is_packaged debian|rpm
every_file_is_packaged() {
  prefix=${test_bindir%/bin}
  [ "$test_libdir,$test_datadir" = "$prefix/lib,$prefix/share" ] || skip "the folders are not the usual ones"
  cp -RP "$root$prefix" usr
  packaging=$test_source_dir/packaging
  if [ "$1" = debian ]; then
    sed 's|^usr/lib/\*/|usr/lib/|' "$packaging"/debian/*.install "$packaging/debian/not-installed"
  else
    # What %files lists, and what %install removes.
    sed -nE '/^%files/,/^%changelog/p; s/^rm //p' "$packaging/rpm/tilefly.spec" | tr ' ' '\n' |
      sed -nE 's/%\{buildroot\}//; s/%\{name\}/tilefly/; s|%\{_mandir\}|%{_datadir}/man|; s/_datadir/_sharedir/
        s|^%\{_([a-z]+)dir\}|usr/\1|p'
    echo 'usr/lib/*.a'
  fi >patterns
  # shellcheck disable=SC2046  # the patterns are to be expanded
  rm -rf $(grep '^usr/' patterns)
  expect_equal "$(find usr ! -type d)" ''
}

uninstall_leaves_no_file() {
  make_here uninstall DESTDIR="$root"
  cd "$root" || exit
  expect_equal "$(find . ! -type d)" ''
  # A prefix may bear our name too, and stays.
  expect_equal "$(cd ".${test_bindir%/*}" && find . -iname '*tilefly*')" ''
}

check c99_program_links_the_shared_library
check c99_program_links_the_static_library
check toolkit_off_the_loaders_path_is_found
check macro_is_installed
check every_header_and_example_is_installed
check installed_manual_has_no_dead_link
check installcheck_passes_with_the_builders_flags
check installcheck_notices_a_missing_library
check no_build_path_stub_folder_or_needless_run_path
check stray_paths_are_seen
check loader_cache_is_renewed_only_where_that_helps
check every_file_is_packaged debian
check every_file_is_packaged rpm
check uninstall_leaves_no_file
finish
