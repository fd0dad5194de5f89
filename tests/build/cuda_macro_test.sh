#!/bin/sh
# TILEFLY_CHECK_CUDA on mock toolkits: every layout, option, override and refusal.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
. "$test_source_dir/tests/build/macro.sh"
cpu=$(uname -m)
target=targets/$cpu-linux

# Hide this machine's own toolkits and GPUs.
export tilefly_cuda_prefixes=''
unset CPATH C_INCLUDE_PATH LIBRARY_PATH
mkdir "$scratch/bin"
for folder in $(echo "$PATH" | tr : ' '); do
  [ -e "$folder/nvcc" ] || [ -e "$folder/nvidia-smi" ] || continue
  PATH=$(echo ":$PATH:" | sed "s|:$folder:|:$scratch/bin:|g; s/^://; s/:$//")
  ln -s "$folder"/* "$scratch/bin" 2>/dev/null
done
rm -f "$scratch/bin/nvcc" "$scratch/bin/nvidia-smi"

echo 'int cudaRuntimeGetVersion(int*), cufftGetVersion(int*), cublasGetVersion(void*, int*);' >"$scratch/mock.h"
echo 'int cudaRuntimeGetVersion, cufftGetVersion, cublasGetVersion;' >"$scratch/mock.c"
${CC:-cc} -shared -fPIC -o "$scratch/mock.so" "$scratch/mock.c" || fail "cannot build a shared library"

# compiler BIN INCLUDES LIBRARIES; the last two are what it reports.
compiler() {
  mkdir -p "$1"
  cp "$test_source_dir/tests/build/mock-nvcc" "$1/nvcc"
  echo "version=13.0 codes='75 80 86 89 90 100 110 103 120' includes=$2 libraries=$3" >"$1/nvcc.profile"
}

# copies FILE FOLDER NAME...
copies() {
  original=$1 folder=$2
  shift 2
  mkdir -p "$folder"
  for name; do cp "$scratch/$original" "$folder/$name"; done
}

headers() { copies mock.h "$1" cuda.h cuda_runtime.h cufft.h cublas_v2.h; }
libraries() { copies mock.so "$1" "libcudart.so${2-}" "libcufft.so${2-}" "libcublas.so${2-}"; }

toolkit() {
  compiler "$1/bin" "$PWD/$1/bin/../$target/include" "$PWD/$1/bin/../$target/lib"
  headers "$1/$target/include"
  libraries "$1/$target/lib"
}

script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

installer_layout() {
  toolkit cuda
  libraries "cuda/$target/lib/stubs"
  ln -s "$target/include" cuda/include
  ln -s "$target/lib" cuda/lib64
  configure --with-cuda="$PWD/cuda/"
  expect outcome found
  expect NVCC "$PWD/cuda/bin/nvcc"
  expect CUDA_PREFIX "$PWD/cuda"
  expect CUDA_VERSION 13.0
  expect NVCC_CPPFLAGS "-I$PWD/cuda/$target/include"
  expect NVCC_LDFLAGS "-L$PWD/cuda/$target/lib"
  expect NVCC_LIBS '-lcufft -lcublas -lcudart'
  expect CUDART_LIBS -lcudart
  expect CUDA_ARCH_LIST 'sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120'
}

conda_layout() {
  toolkit env
  mkdir env/include env/lib
  configure --with-cuda=env
  expect NVCC_CPPFLAGS "-I$PWD/env/$target/include"
  expect CUDA_LIBRARY_PATH "$PWD/env/$target/lib"
}

debian_layout() {
  compiler usr/lib/nvidia-cuda-toolkit/bin '' "$PWD/usr/lib/$cpu-linux-gnu"
  script usr/bin/nvcc "exec $PWD/usr/lib/nvidia-cuda-toolkit/bin/nvcc \"\$@\""
  headers usr/include
  libraries "usr/lib/$cpu-linux-gnu"
  PATH=$PWD/usr/bin:$PATH
  configure
  expect CUDA_PREFIX "$PWD/usr"
  expect NVCC_CPPFLAGS "-I$PWD/usr/include"
  expect CUDA_LIBRARY_PATH "$PWD/usr/lib/$cpu-linux-gnu"
}

usr_include_is_never_named() {
  toolkit cuda
  headers include
  configure --with-cuda=cuda --with-cuda-include=include:/usr/include more_headers=stdio.h
  expect NVCC_CPPFLAGS "-I$PWD/include"
}

hpc_sdk_layout() {
  toolkit sdk/cuda/13.0
  mkdir -p sdk/math_libs/13.0/include sdk/math_libs/13.0/lib64
  mv "sdk/cuda/13.0/$target"/include/cu[fb]* sdk/math_libs/13.0/include
  mv "sdk/cuda/13.0/$target"/lib/libcu[fb]* sdk/math_libs/13.0/lib64
  script sdk/compilers/bin/nvcc "exec $PWD/sdk/cuda/13.0/bin/nvcc \"\$@\""
  configure --with-cuda="$PWD/$1"
  expect NVCC_CPPFLAGS "-I$PWD/sdk/cuda/13.0/$target/include -I$PWD/sdk/math_libs/13.0/include"
  expect CUDA_LIBRARY_PATH "$PWD/sdk/math_libs/13.0/lib64:$PWD/sdk/cuda/13.0/$target/lib"
}

wheel_layout() {
  compiler nvidia/cu13/bin "$PWD/nvidia/cu13/include" "$PWD/nvidia/cu13/lib64"
  headers nvidia/cu13/include
  libraries nvidia/cu13/lib .13
  configure --with-cuda=nvidia/cu13
  expect NVCC_LDFLAGS "-L$PWD/nvidia/cu13/lib"
  expect NVCC_LIBS '-l:libcufft.so.13 -l:libcublas.so.13 -l:libcudart.so.13'
  expect CUDART_LIBS -l:libcudart.so.13
}

links_to_nvcc_are_followed() {
  toolkit cuda
  mkdir first second
  ln -s ../cuda/bin/nvcc second/nvcc
  ln -s "$PWD/second/nvcc" first/nvcc
  PATH=$PWD/first:$PATH
  configure
  expect NVCC "$PWD/cuda/bin/nvcc"
}

search_order() {
  for place in option path home search usual; do toolkit "$place"; done
  plain_path=$PATH
  export CUDA_PATH="$PWD/path" CUDA_HOME="$PWD/home" PATH="$PWD/search/bin:$PATH" tilefly_cuda_prefixes="$PWD/us*"
  configure --with-cuda=option
  expect CUDA_PREFIX "$PWD/option"
  configure --with-cuda
  expect CUDA_PREFIX "$PWD/path"
  unset CUDA_PATH
  configure
  expect CUDA_PREFIX "$PWD/home"
  CUDA_HOME=$PWD/stale
  configure
  expect CUDA_PREFIX "$PWD/search"
  expect_text messages WARNING "CUDA_HOME: there is no $PWD/stale/bin/nvcc"
  PATH=$plain_path
  configure
  expect CUDA_PREFIX "$PWD/usual"
}

without_cuda_ignores_a_toolkit() {
  toolkit cuda
  configure --without-cuda NVCC="$PWD/cuda/bin/nvcc"
  expect outcome absent
  expect NVCC ''
}

none_asked_for_and_none_usable() {
  toolkit cuda
  echo version=11.8 >>cuda/bin/nvcc.profile
  configure CUDA_HOME="$PWD/cuda"
  expect outcome absent
  expect CUDA_VERSION ''
  expect_text messages 'without CUDA' 'it is CUDA 11.8' 'PATH: it has no nvcc'
}

asked_for_and_absent() {
  refused "$1"
  expect_text messages "$2" --with-cuda=DIR --without-cuda
}

a_named_toolkit_is_never_replaced() {
  toolkit cuda
  mkdir empty
  refused --with-cuda=empty CUDA_PATH="$PWD/cuda"
  expect_text messages 'there is no empty/bin/nvcc'
}

missing_part() {
  toolkit cuda
  rm "cuda/$target/$1"
  refused --with-cuda=cuda
  expect_text messages "found no $(basename "$1") in: $PWD/cuda/$target/$(dirname "$1")" "$2"
}

damaged_library() {
  toolkit cuda
  echo 'not a library' >"cuda/$target/lib/libcufft.so"
  refused --with-cuda=cuda
  expect_text messages 'cannot link with'
}

overrides() {
  toolkit cuda
  headers my/include
  libraries my/lib
  configure NVCC="env $PWD/cuda/bin/nvcc" NVCC_CCBIN=my-g++ --with-cuda-include=none:my/include --with-cuda-libdir=my/lib
  expect NVCC "env $PWD/cuda/bin/nvcc -ccbin my-g++"
  expect CUDA_PREFIX "$PWD/cuda"
  expect NVCC_CPPFLAGS "-I$PWD/my/include"
  expect NVCC_LDFLAGS "-L$PWD/my/lib"
}

host_compiler_too_new() {
  toolkit cuda
  echo host_compiler=g++-11 >>cuda/bin/nvcc.profile
  refused --with-cuda=cuda NVCC_CCBIN=g++-99
  expect_text messages 'unsupported GNU version' NVCC_CCBIN=
  configure --with-cuda=cuda NVCCFLAGS='-ccbin g++-11'
  expect NVCC "$PWD/cuda/bin/nvcc"
  script older/g++-11 true
  PATH=$PWD/older:$PATH
  configure --with-cuda=cuda
  expect NVCC "$PWD/cuda/bin/nvcc -ccbin g++-11"
}

architectures() {
  toolkit cuda
  script cuda/bin/__nvcc_device_query 'echo 89,86'
  configure --with-cuda=cuda --with-cuda-arch="$1"
  expect CUDA_ARCH_LIST "$2"
  [ $# = 2 ] || expect CUDA_ARCH "$3"
}

bad_architectures() {
  toolkit cuda
  refused --with-cuda=cuda --with-cuda-arch="$1"
  expect_text messages "$2"
}

check installer_layout
check conda_layout
check debian_layout
check usr_include_is_never_named
check hpc_sdk_layout sdk/cuda/13.0
check hpc_sdk_layout sdk
check wheel_layout
check links_to_nvcc_are_followed
check search_order
check without_cuda_ignores_a_toolkit
check none_asked_for_and_none_usable
check asked_for_and_absent --with-cuda 'PATH: it has no nvcc'
check asked_for_and_absent --with-cuda=/nowhere 'there is no folder /nowhere'
check asked_for_and_absent --with-cuda-arch=90 'PATH: it has no nvcc'
check asked_for_and_absent NVCC=/nowhere/nvcc 'names no release'
check a_named_toolkit_is_never_replaced
check missing_part include/cufft.h --with-cuda-include
check missing_part include/cublas_v2.h --with-cuda-include
check missing_part lib/libcudart.so --with-cuda-libdir
check damaged_library
check overrides
check host_compiler_too_new
check architectures 100,8.0,sm_80 'sm_80 sm_100 compute_100'
check architectures sm_90a 'sm_90a compute_90' \
  '-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_90,code=compute_90'
check architectures native 'sm_86 sm_89 compute_89'
check architectures '-gencode arch=compute_80,code=sm_86' sm_86 '-gencode arch=compute_80,code=sm_86'
check bad_architectures 70,90 "'compute_70'"
check bad_architectures 70 'Choose among 75 80 86'
check bad_architectures hopper "'hopper' in --with-cuda-arch is no architecture"
check bad_architectures , 'is no architecture'
check bad_architectures native 'found no GPU'
check bad_architectures '-gencode arch=compute_35,code=sm_35' "'compute_35'"
finish
