#!/bin/sh
# compute-sanitizer on each kind of our kernels.
# Its synccheck (CUDA 13.0) misreports any kernel that has more clusters of 16 blocks than the GPU holds at once,
# even one with no branch, so the batches that go to such clusters are small.
# shellcheck disable=SC2154
PATH=$PATH:${CUDA_PREFIX-}/bin
if [ "${TILEFLY_TEST_GPU-}" != real ] || ! command -v compute-sanitizer >/dev/null; then
  echo "it needs a GPU and compute-sanitizer"
  exit 77
fi

sanitize() { compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 "$@"; }

status=0
for tool in ${SANITIZER_TOOLS:-memcheck racecheck synccheck}; do
  if sanitize "$test_build_dir/tilefly" verify \
    --on gpu --jobs 1 --work 2 \
    --solver built-in-pass,pass,cluster,through-l2,launches,split,split-mma,residue,residue-mma,bf16x6,dmma,fitted,plain \
    'fft c64 33x1024' 'fft c64 3x32768' 'fft c128 3x48000' 'fft c64 8x65536' 'rfft f32 37x400' 'fft c64 5x1009' \
    'irfft f32 5x360x360 axes=1,2' 'fft c64 200x10007' 'dct2 f32 3x32x32x32 axes=1,2,3' \
    'gemm f32 300x260x700' 'gemm c64 130x140x300 trans=cn batch=2' 'gemm f32 20x30x5000 trans=tn' \
    'gemm f64 5x5x5 batch=1001' 'gemm c128 3001x4x4' 'gemm f64 300x260x200' 'gemm c128 130x270x150 trans=nc batch=2' &&
    sanitize "$test_build_dir/tests/graph/graph_test" --gtest_filter='Combinings.*:FusedKernels.*' &&
    sanitize "$test_build_dir/tests/signal/signal_test" --gtest_filter='Outliers.StayWithinTheirSumsAlong*/gpu'; then
    echo "ok - $tool"
  else
    echo "not ok - $tool" && status=1
  fi
done
exit $status
