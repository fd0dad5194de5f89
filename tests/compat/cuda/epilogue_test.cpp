// Which solver gets a layer's epilogue is the planner's choice, so NVRTC must take it in each.
#include <gmock/gmock.h>

#include "api/solver_table.hpp"
#include "compat/cuda/allowance.hpp"
#include "compat/cuda/shapes.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/real_nvrtc.hpp"
#include "gpu/reference_gpus.hpp"
#include "planner/planner.hpp"

namespace tilefly::test {
namespace {

void expect_cubins(std::initializer_list<std::pair<const char*, DType>> solvers) {
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90), &precompiled);
  for (const auto& [solver, type] : solvers) {
    const compat::cuda::ProductShape shape{
        .type = type,
        .m = 512,
        .n = 64,
        .k = 512,
        .a = {1, 512},
        .b = {1, 512},
        .c = {1, 512},
        .has_addend = true,
        .has_bias = !is_complex(type),
        .activation = is_complex(type) ? kernels::Activation::none : kernels::Activation::gelu};
    decide(
        solver_table(),
        {.problem = problem_of(shape), .target = {.place = Place::gpu, .device = &device}, .solver = solver});
  }
  std::size_t with_epilogue = 0;
  for (const auto& [key, order] : precompiled.orders) {
    if (order.text.find("LayerStore") == std::string::npos) continue;
    ++with_epilogue;
    EXPECT_THAT(gpu::compile_order(order, 90, false).cubin, testing::StartsWith("\177ELF"));
  }
  EXPECT_GE(with_epilogue, solvers.size());
}

TEST_F(RealNvrtc, CompilesALayersEpilogueInAProductAndAfterOne) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins({{"split", DType::f32}, {"separate-operands", DType::f64}}); });
}

TEST(Epilogue, LayersOfEverNewShapesShareAFewKernelsOnceTheAllowanceIsSpent) {
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90), &precompiled);
  std::vector<const Solver*> ours(solver_table().begin(), solver_table().end());
  std::erase_if(ours, [](const Solver* solver) { return solver->name == "cublas"; });
  compat::cuda::Allowance nothing(0, 1);
  for (std::int64_t tokens = 100; tokens < 9000; tokens += tokens / 8) {
    for (const auto& [m, k] : {std::pair{768, 768}, {768, 3072}, {3072, 768}, {1000, 2048}}) {
      const compat::cuda::ProductShape shape{.type = DType::f32,
                                             .m = m,
                                             .n = tokens,
                                             .k = k,
                                             .a = {k, 1},
                                             .b = {1, k},
                                             .c = {1, m},
                                             .has_bias = true};
      Request request{.problem = problem_of(shape),
                      .target = {.place = Place::gpu, .device = &device, .negligible_seconds = 10e-6}};
      compat::cuda::limit_compiling(ours, request, nothing);
      EXPECT_EQ(decide(ours, request).plan->solver, request.solver);
    }
  }
  EXPECT_LE(precompiled.orders.size(), 8);
}

using LargeRealNvrtc = RealNvrtc;

TEST_F(LargeRealNvrtc, CompilesALayersEpilogueInEveryOtherProduct) {
  EXPECT_IN_NEW_PROCESS([] {
    expect_cubins({{"split", DType::c64},
                   {"split-mma", DType::f32},
                   {"residue", DType::f64},
                   {"residue", DType::c128},
                   {"bf16x6", DType::f32},
                   {"dmma", DType::f64},
                   {"fitted", DType::f32},
                   {"plain", DType::c64}});
  });
}

}  // namespace
}  // namespace tilefly::test
