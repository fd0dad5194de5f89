#!/bin/bash
set -eu
if [ "${cuda_compiler_version:?}" = None ]; then
  cuda=(--without-cuda)
else
  # nvcc is among the build's tools, but the libraries that are opened at run time are the host's.
  targets=("$PREFIX"/targets/*-linux)
  cuda=(--with-cuda="$BUILD_PREFIX" --with-cuda-include="${targets[0]}/include" --with-cuda-libdir="${targets[0]}/lib")
fi
./configure --prefix="$PREFIX" --disable-static --with-blas=blas "${cuda[@]}"
make -j"$CPU_COUNT"
make install
make installcheck
rm "$PREFIX"/lib/libtilefly*.la
