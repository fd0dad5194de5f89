# shellcheck shell=sh
# Installs a copy under $root, and makes it the only one that pkg-config and the loader find.
. "${test_source_dir:?}/tests/build/cases.sh"
root=$scratch/root
libdir=$root${test_libdir:?run this test through make check}
examples=$test_source_dir/examples/consumers
need_programs pkg-config
# The stand-in's sanitizer would slow the compilers, and the examples need only the CPU or a real GPU.
if [ "${TILEFLY_TEST_GPU-}" = standin ]; then unset LD_PRELOAD LD_LIBRARY_PATH; fi

# tests/support/run-test says why installing takes a lock.
flock "$test_build_dir/.libs" "${MAKE:-make}" -s -C "$test_build_dir" install DESTDIR="$root" >"$scratch/install" 2>&1 ||
  fail "make install failed: $(cat "$scratch/install")"
sed -i "s|^\([a-z_]*='\{0,1\}\)/|\1$root/|" "$libdir"/pkgconfig/*.pc
find "$libdir" -name '*.la' -exec sed -i "s|^libdir='|&$root|" {} +
export PKG_CONFIG_LIBDIR="$libdir/pkgconfig" LD_LIBRARY_PATH="$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR

export CFLAGS="${CFLAGS-} -Wall -Wextra -Werror" CXXFLAGS="$sanitizers -Wall -Wextra -Werror" FFLAGS="$sanitizers"
linking=$([ -e "$libdir/libtilefly.so" ] || echo --static)

need_library() { [ -e "$libdir/$1" ] || skip "$1 was not built"; }
need_mpi() { pkg-config --exists tilefly-mpi || skip "built without MPI"; }
on_ranks() { sh "$test_source_dir/tests/mpi/launch" "$@"; }
need_cuda() { [ -n "${NVCC-}" ] || skip "built without CUDA"; }
make_example() { "${MAKE:-make}" -f "$examples/Makefile" STATIC="$linking" "$@"; }
needed_tilefly() { objdump -p "$1" | awk '$1 == "NEEDED" && /tilefly/ { print $2 }'; }

# The stand-in is a driver for Tilefly alone; the CUDA runtime needs a real one.
run_on_real_gpu() {
  [ "${TILEFLY_TEST_GPU-}" = real ] || skip "built, but it runs only on a real GPU"
  "$@"
}
