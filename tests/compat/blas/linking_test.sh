#!/bin/sh
# Programs in C and Fortran, linked through tilefly-blas.pc or given the library by LD_PRELOAD.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/drop_in.sh"
[ -f "$test_build_dir/Makefile" ] || skip "needs the build tree"
need_programs pkg-config
unset LD_PRELOAD LD_LIBRARY_PATH PKG_CONFIG_PATH
here=$test_source_dir/tests/compat/blas
system_blas=$(sed -n 's/^BLAS_LIBS = *//p' "$test_build_dir/Makefile")

# Not by make install: Libtool would relink the library, and move it aside from under the other tests.
libdir=$scratch/lib
mkdir "$libdir"
for file in "$test_build_dir"/.libs/libtilefly.[as]* "$test_build_dir"/.libs/libtilefly-blas.[as]*; do
  cp -P "$file" "$libdir"
done

flags() { PKG_CONFIG_LIBDIR=$test_build_dir pkg-config --define-variable=libdir="$libdir" "$@" --libs tilefly-blas; }

need_fortran() {
  need_programs gfortran
  need_shared
  [ -n "$system_blas" ] || skip "built without a BLAS"
}

# expect_right_on_tilefly ENV... runs ./program through a command like env, as it is and with the back end forced.
expect_right_on_tilefly() {
  expect_equal "$("$@" ./program 2>&1)" right
  expect_equal "$("$@" TILEFLY_BACKEND=cpu TILEFLY_LOG=1 ./program 2>log)" right
  expect_computed log cpu dgemm_
}

# shellcheck disable=SC2046,SC2086  # lists of flags
fortran_program_links() {
  need_fortran
  gfortran $sanitizers -o program "$here/cholesky.f90" $(flags)
  expect_right_on_tilefly env LD_LIBRARY_PATH="$libdir"
  expect_computed log cpu dsyrk_ dtrmm_ dtrsm_
}

# shellcheck disable=SC2086
fortran_program_takes_the_preloaded_library() {
  need_fortran
  gfortran $sanitizers -o program "$here/cholesky.f90" $system_blas
  expect_right_on_tilefly preloaded
  expect_computed log cpu dsyrk_ dtrmm_ dtrsm_
}

# shellcheck disable=SC2046,SC2086
build_consumer() { ${CC:-cc} ${CFLAGS-} -o program "$here/consumer.c" $(flags "$@"); }

c_program_links_the_shared_library() {
  need_shared
  build_consumer
  expect_right_on_tilefly env LD_LIBRARY_PATH="$libdir"
}

c_program_links_the_static_library() {
  [ -e "$libdir/libtilefly-blas.a" ] || skip "no static library was built"
  cp "$libdir"/*.a .
  libdir=$PWD
  build_consumer --static
  expect_equal "$(objdump -p program | grep 'NEEDED.*tilefly')" ''
  expect_right_on_tilefly env
}

# shellcheck disable=SC2046,SC2086
a_program_that_calls_no_level_3_itself_keeps_the_library() {
  need_shared
  echo 'int main(void) { return 0; }' >empty.c
  ${CC:-cc} ${CFLAGS-} -o program empty.c -Wl,--as-needed $(flags)
  expect_equal "$(objdump -p program | awk '$1 == "NEEDED" && /tilefly|bl[ai]s/ { print $2 }' | head -n 2 | xargs)" \
    'libtilefly-blas.so.1 libtilefly.so.1'
}

check fortran_program_links
check fortran_program_takes_the_preloaded_library
check c_program_links_the_shared_library
check c_program_links_the_static_library
check a_program_that_calls_no_level_3_itself_keeps_the_library
finish
