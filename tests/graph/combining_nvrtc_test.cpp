// The stand-in compiles kernels with the host's compiler, so NVRTC itself sees each template here.
#include <gmock/gmock.h>

#include "gpu/real_nvrtc.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/shelf.hpp"
#include "graph/combining_cases.hpp"
#include "solvers/graph/graph_plan.hpp"

namespace tilefly::test {
namespace {

using enum graph::Combine;
using enum DType;

void expect_cubins(const std::vector<Combining>& combinings, int architecture) {
  gpu::Shelf shelf;
  const gpu::Device device(gpu::Device::imagined, gpu::reference_gpu(architecture), &shelf);
  for (const Combining& combining : combinings) {
    graph::compile(graph_of(combining), {.solvers = {}, .target = {.place = Place::gpu, .device = &device}});
  }
  EXPECT_GE(shelf.orders.size(), combinings.size());
  for (const auto& [key, order] : shelf.orders) {
    EXPECT_THAT(gpu::compile_order(order, architecture, false).cubin, testing::StartsWith("\177ELF"));
  }
}

std::vector<Combining> one_of_each() {
  return {reduction(f32, {50000}, 1, argmin), scan(c128, {5000}, {.is_exclusive = true}),
          segments(i32, {2000}, {.combine = maximum}, {0, 9}), scatter(c64, {9}, {}, 900)};
}

TEST_F(RealNvrtc, CompilesEachWayOfCombining) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins(one_of_each(), 90); });
}

using LargeRealNvrtc = RealNvrtc;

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
