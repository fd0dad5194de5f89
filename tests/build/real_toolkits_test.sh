#!/bin/sh
# TILEFLY_CHECK_CUDA on real toolkits: this build's, and those in OTHER_TOOLKITS.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
toolkits="${CUDA_PREFIX-} ${OTHER_TOOLKITS-}"
[ "$toolkits" != ' ' ] || skip "built without CUDA"
. "$test_source_dir/tests/build/macro.sh"

# shellcheck disable=SC2046  # the results are lists of flags
results_build_a_program() {
  configure --with-cuda="$1" --with-cuda-arch=80,sm_90a
  expect CUDA_ARCH_LIST 'sm_80 sm_90a compute_90'
  cat >program.cu <<'END'
#include <cufft.h>
__global__ void kernel() {}
int main() {
  int version = 0;
  return cufftGetVersion(&version) != CUFFT_SUCCESS || version / 1000 != CUFFT_VER_MAJOR;
}
END
  $(result NVCC) $(result NVCC_CPPFLAGS) $(result CUDA_ARCH) -c program.cu
  ${CC:-cc} -o program program.o $(result NVCC_LDFLAGS) $(result NVCC_LIBS) -lstdc++
  LD_LIBRARY_PATH=$(result CUDA_LIBRARY_PATH) ./program
}

all_major_is_what_nvcc_means_by_it() {
  configure --with-cuda="$1"
  : >empty.cu
  wanted=$($(result NVCC) --dryrun -arch=all-major -fatbin empty.cu 2>&1 | sed -n 's/.*ptxas.* -arch=\(sm_[0-9]*\) .*/\1/p')
  expect_equal "$(result CUDA_ARCH_LIST | tr ' ' '\n' | grep sm_ | sort)" "$(echo "$wanted" | sort -u)"
}

unknown_architecture_is_refused() {
  refused --with-cuda="$1" --with-cuda-arch=35
  expect_text messages compute_35 'Choose among'
}

for toolkit in $toolkits; do
  check results_build_a_program "$toolkit"
  check all_major_is_what_nvcc_means_by_it "$toolkit"
  check unknown_architecture_is_refused "$toolkit"
done
finish
