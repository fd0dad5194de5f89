#!/bin/sh
# The examples for C, C++, DLPack and the CUDA runtime build through pkg-config, and find their results right.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/consumers/installed.sh"

c_and_cxx_link_the_shared_library() {
  need_library libtilefly.so
  make_example
  expect_equal "$(needed_tilefly round_trip) $(needed_tilefly product)" 'libtilefly.so.1 libtilefly.so.1'
  ./round_trip
  ./product
}

c_and_cxx_link_the_static_library() {
  need_library libtilefly.a
  # The linker takes the archive from the first folder that has the library in any form.
  ln -s "$libdir/libtilefly.a" .
  make_example STATIC=--static LDFLAGS=-L.
  expect_equal "$(needed_tilefly round_trip)$(needed_tilefly product)" ''
  ./round_trip
  ./product
}

# GCC warns only of the first call in a function, and only when it optimises.
# shellcheck disable=SC2046,SC2086  # lists of flags
outputs_need_not_be_initialised() {
  for call in 'scalar(out, TILEFLY_F32' 'vector(out, TILEFLY_F32, 4' 'matrix(out, TILEFLY_F32, 2, 2' \
    'dense(out, TILEFLY_F32, 0, NULL'; do
    cat >view.c <<END
#include <tilefly/tilefly.h>
#ifdef TILEFLY_DATA_UNREAD
#error the header leaves a macro of its own
#endif
float copied(const tilefly_array* in) {
  float out[4];
  const tilefly_array view = tilefly_$call);
  return tilefly_copy(in, &view, NULL) == TILEFLY_OK ? out[0] : 0;
}
END
    ${CC:-cc} $CFLAGS -O2 -std=c99 -pedantic -c view.c $(pkg-config --cflags tilefly)
    ${CXX:-c++} $CXXFLAGS -O2 -x c++ -c view.c $(pkg-config --cflags tilefly)
  done
}

need_dlpack() { ${CC:-cc} -E -include dlpack/dlpack.h - </dev/null >/dev/null || skip "needs DLPack's header"; }

# shellcheck disable=SC2046,SC2086  # lists of flags
dlpack_tensors_convert_or_are_refused() {
  need_dlpack
  source=$test_source_dir/tests/consumers/dlpack.c
  ${CXX:-c++} $CXXFLAGS -fsyntax-only -x c++ "$source" $(pkg-config --cflags tilefly)
  ${CC:-cc} $CFLAGS -std=c99 -pedantic -Wconversion -o dlpack "$source" $(pkg-config $linking --cflags --libs tilefly)
  ./dlpack
}

# python_passes_tensors MODULE KIND [RUNNER]
python_passes_tensors() {
  need_dlpack
  [ -n "${PYTHON-}" ] || skip "needs NumPy"
  [ -z "$sanitizers" ] || skip "Python cannot load a library with sanitizers"
  "$PYTHON" -c "import $1; $1.from_dlpack" || skip "needs $1 with DLPack"
  make_example dlpack_fft.so
  ${3-} "$PYTHON" "$examples/tensors.py" ./dlpack_fft.so "$2"
}

cuda_runtime_program_builds() {
  need_cuda
  [ -z "$sanitizers" ] || skip "nvcc links no sanitizers"
  make_example stream_graph NVCC="$NVCC" NVCCFLAGS="-Werror all-warnings -Wno-deprecated-gpu-targets -L${CUDA_LIBRARY_PATH%%:*}"
  mv stream_graph "$scratch"
}

cuda_runtime_program_replays_its_graph() {
  [ -e "$scratch/stream_graph" ] || skip "it was not built"
  run_on_real_gpu "$scratch/stream_graph"
}

# With a plain compiler, so pkg-config has to find MPI too. Naming our headers' own folder must not hide MPI's.
# shellcheck disable=SC2046,SC2086  # lists of flags
mpi_program_links() {
  need_mpi
  need_library "libtilefly-mpi.$1"
  static=
  [ "$1" = so ] || { ln -s "$libdir"/libtilefly.a "$libdir"/libtilefly-mpi.a . && static=--static; }
  ${CC:-cc} $CFLAGS -std=c99 -pedantic -I"$(pkg-config --variable=includedir tilefly)/tilefly" -L. -o poisson \
    "$test_source_dir/examples/mpi_poisson.c" $(pkg-config $static --cflags --libs tilefly-mpi) -lm
  expect_equal "$(needed_tilefly poisson | grep -c mpi)" "$([ "$1" = so ] && echo 1 || echo 0)"
  expect_equal "$(on_ranks 2 ./poisson)" 'The solution is right at 38500 of 38500 points.'
}

manual_quotes_the_examples() {
  # shellcheck disable=SC2016  # Markdown's fences
  sed -En '/^```(c|cmake|fortran|make)$/,/^```$/{/^```/d;p;}' "$test_source_dir/docs/linking.md" >quoted
  expect_text quoted find_package tilefly_view
  find "$examples" -type f -exec sed 's/^ *//' {} + >written
  expect_equal "$(grep -vxF -f written quoted)" ''
}

check manual_quotes_the_examples
check c_and_cxx_link_the_shared_library
check c_and_cxx_link_the_static_library
check mpi_program_links so
check mpi_program_links a
check outputs_need_not_be_initialised
check dlpack_tensors_convert_or_are_refused
check python_passes_tensors numpy numpy
check python_passes_tensors cupy cupy run_on_real_gpu
check python_passes_tensors torch torch-cuda run_on_real_gpu
check cuda_runtime_program_builds
check cuda_runtime_program_replays_its_graph
finish
