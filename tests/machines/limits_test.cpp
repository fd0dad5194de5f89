// Building a kernel for a GPU that is not there fails if it has too much shared memory, too many threads or
// too large a cluster. The planner would hide that by taking the next candidate, so this builds them itself.
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "gpu/kernel.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"

namespace tilefly::test {
namespace {

/// Most are large enough to want all the shared memory, threads or blocks that they can get.
constexpr std::array problems{
    "fft c64 4096x4096",
    "fft c128 512x6000",
    "fft c64 999x1009",
    "fft c64 64x65536",
    "rfft f32 64x256x256 axes=1,2",
    "dct2 f64 300x3000",
    "convolve f32 1000000 filter=3000",
    "convolve f32 999x999 filter=9x9 axes=0,1",
    "stft f32 1000000 frame=2048 hop=512",
    "gemm f32 2048x2048x2048",
    "gemm c128 24x24x24 batch=9999",
    "gemm f16 512x512x512",
};

/// Of each solver's candidates. Building computes their tables, which takes most of the time.
constexpr int most_built = 2;

std::vector<int> architectures() {
  std::vector<int> all;
  for (const gpu::DeviceProperties& gpu : gpu::reference_gpus()) all.push_back(gpu.architecture);
  return all;
}

class ReferenceGpu : public testing::TestWithParam<int> {
 protected:
  [[nodiscard]] const gpu::Device& device() const { return device_; }

 private:
  gpu::PrecompiledKernels precompiled_;
  gpu::Device device_{gpu::Device::offline, gpu::reference_gpu(GetParam()), &precompiled_};
};

TEST_P(ReferenceGpu, RefusesKernelsBeyondItsLimits) {
  const auto build = [&](gpu::BlockShape shape) {
    gpu::built_in_kernel(device(), "strided_copy", "copy_straight_f32", shape);
  };
  const std::size_t shared_bytes = device().properties().shared_bytes_per_block;
  const int blocks = gpu::most_cluster_blocks(device());
  EXPECT_NO_THROW(build({.threads = 1024, .shared_bytes = shared_bytes, .cluster_blocks = blocks}));
  EXPECT_THROW(build({.threads = 1025}), Error);
  EXPECT_THROW(build({.threads = 32, .shared_bytes = shared_bytes + 1}), Error);
  EXPECT_THROW(build({.threads = 32, .cluster_blocks = blocks + 1}), Error);
}

TEST_P(ReferenceGpu, CandidatesHaveTimesAndKeepToTheLimits) {
  for (const char* const text : problems) {
    const Request request = api::GeneratedCall(text).request_on(device());
    const Problem problem =
        std::visit([](const auto& kind) { return Problem(canonical(kind)); }, request.problem);
    FreePlanner planner(solver_table(), Effort::estimate);
    int count = 0;
    for (const Solver* solver : solver_table()) {
      if (solver->place != Place::gpu || !solver->takes(problem)) continue;
      const std::vector<Candidate> offered = solver->offer(problem, request.target, planner).candidates;
      for (const Candidate& candidate : offered) {
        SCOPED_TRACE(format("{}: {} [{}]", text, solver->name, candidate.variant));
        EXPECT_TRUE(std::isfinite(candidate.seconds) && candidate.seconds > 0) << candidate.seconds;
        if (&candidate - offered.data() >= most_built) continue;
        EXPECT_NO_THROW(candidate.build());
        ++count;
      }
    }
    EXPECT_GT(count, 0) << text;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ReferenceGpu, testing::ValuesIn(architectures()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tilefly::test
