// The stand-in compiles kernels with the host's compiler, so NVRTC itself sees each template here.
#include <gmock/gmock.h>

#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/real_nvrtc.hpp"
#include "gpu/reference_gpus.hpp"
#include "graph/combining_cases.hpp"
#include "graph/formula.hpp"
#include "graph/graph_plan.hpp"

namespace tilefly::test {
namespace {

using enum graph::Combine;
using enum DType;

void expect_cubins(const std::vector<graph::Graph>& graphs, int architecture) {
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(architecture), &precompiled);
  for (const graph::Graph& one : graphs)
    graph::compile(one, {.solvers = solver_table(), .target = {.place = Place::gpu, .device = &device}});
  EXPECT_GE(precompiled.orders.size(), graphs.size());
  for (const auto& [key, order] : precompiled.orders) {
    EXPECT_THAT(gpu::compile_order(order, architecture, false).cubin, testing::StartsWith("\177ELF"));
  }
}

void expect_cubins(const std::vector<Combining>& combinings, int architecture) {
  std::vector<graph::Graph> graphs(combinings.size());
  std::ranges::transform(combinings, graphs.begin(), graph_of);
  expect_cubins(graphs, architecture);
}

/// An elementwise kernel, and an FFT kernel with a load, a middle and a store.
std::vector<graph::Graph> fused_graphs(DType type) {
  Formula f;
  const auto x = f.input(type, {20, 32});
  const auto spectrum = f(TILEFLY_OP_RFFT, {f(TILEFLY_OP_TANH, {x})}, {0b10, 0});
  const auto back = f(TILEFLY_OP_IRFFT, {f(TILEFLY_OP_EXP, {spectrum})}, {0b10, 0, 32});
  const auto moved = f(TILEFLY_OP_SHIFT, {x}, {TILEFLY_EDGE_MIRROR, 1, 20, -1, 32});
  return {f.graph({f.plus(x, moved)}), f.graph({f.times(back, back)})};
}

std::vector<Combining> one_of_each() {
  return {reduction(f32, {50000}, 1, argmin), scan(c128, {5000}, {.is_exclusive = true}),
          segments(i32, {2000}, {.combine = maximum}, {0, 9}), scatter(c64, {9}, {}, 900)};
}

TEST_F(RealNvrtc, CompilesEachWayOfCombining) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins(one_of_each(), 90); });
}

TEST_F(RealNvrtc, CompilesFusedFunctions) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins(fused_graphs(f32), 90); });
}

TEST_F(RealNvrtc, CompilesOperandsAndFunctionsThatStream) {
  EXPECT_IN_NEW_PROCESS([] {
    gpu::PrecompiledKernels precompiled;
    const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90), &precompiled);
    for (const char* text : {"fft c64 8 in_storage=f16 in_valid=2+2 out_storage=i8 solver=pass",
                             "roundtrip c64 64 solver=two-transforms"})
      decide(solver_table(), api::GeneratedCall(text).request_on(device));
    Formula f;
    const auto x = f.times(f.input(c64, {500, 512, 512}),
                           f(TILEFLY_OP_CAST, {f.input(i32, {500, 512, 512})}, {TILEFLY_F32}));
    const auto spectrum = f(TILEFLY_OP_FFT, {x}, {0b110, 0});
    graph::compile(f.graph({f(TILEFLY_OP_NORM, {spectrum})}),
                   {.solvers = solver_table(), .target = {.place = Place::gpu, .device = &device}});
    std::string sources;
    for (const auto& [key, order] : precompiled.orders) {
      sources += order.text;
      EXPECT_THAT(gpu::compile_order(order, 90, false).cubin, testing::StartsWith("\177ELF"));
    }
    EXPECT_THAT(sources, testing::HasSubstr("Space::streamed_function"));
  });
}

using LargeRealNvrtc = RealNvrtc;

TEST_F(LargeRealNvrtc, CompilesFusedFunctionsForTheOldestGpu) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins(fused_graphs(f64), 75); });
}

TEST_F(LargeRealNvrtc, CompilesCombiningForTheOldestGpuAndOtherTypes) {
  EXPECT_IN_NEW_PROCESS([] {
    std::vector<Combining> all = one_of_each();
    for (const DType type : {boolean, i32, i64, f64}) {
      all.push_back(reduction(type, {90, 90}, 1, argmax));
      all.push_back(scan(type, {900, 90}, {.combine = minimum}));
      for (const graph::Combine combine : {type == boolean ? maximum : sum, minimum, last}) {
        all.push_back(scatter(type, {9}, {.combine = combine}, 9));
      }
    }
    // These have 64-bit indices.
    const Operand huge{.shape = {std::int64_t{1} << 33}, .strides = {0}};
    const Operand indices{.type = i32, .shape = huge.shape, .strides = {0}};
    all.insert(all.end(), {{.action = graph::Reduce{.axes = 1, .combine = argmin}, .operands = {huge}},
                           {.action = graph::Scan{}, .operands = {huge}},
                           {.action = graph::ReduceSegments{}, .operands = {huge, vector_of(i32, {0, 1})}},
                           {.action = graph::Scatter{}, .operands = {huge, indices, huge}},
                           {.action = graph::Scatter{.combine = last}, .operands = {huge, indices, huge}}});
    expect_cubins(all, 75);
  });
}

}  // namespace
}  // namespace tilefly::test
