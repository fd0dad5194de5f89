// Plans for an offline H100, for which nothing is compiled.
#pragma once

#include <gtest/gtest.h>

#include "api/solver_table.hpp"
#include "gpu/libraries.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"
#include "graph/formula.hpp"
#include "graph/graph_plan.hpp"

namespace tilefly::test {

class OnOfflineGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  }
};

struct Planned {
  std::vector<std::string> steps;
  std::string description;
  std::string sources;
  std::size_t workspace_bytes = 0;

  [[nodiscard]] int mentions(std::string_view word) const {
    int count = 0;
    for (auto at = sources.find(word); at != std::string::npos; at = sources.find(word, at + 1)) ++count;
    return count;
  }
};

inline Planned plan(const Formula& formula, const std::vector<Formula::Id>& results, Target target = {}) {
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90), &precompiled);
  target.place = Place::gpu;
  target.device = &device;
  const Plan root =
      graph::compile(formula.graph(results), {.solvers = solver_table(), .target = target}).plan;
  Planned planned{
      .steps = {}, .description = describe(root), .sources = {}, .workspace_bytes = root.workspace_bytes};
  for (const PlanPointer& step : root.children) planned.steps.emplace_back(step->solver);
  for (const auto& [key, order] : precompiled.orders) planned.sources += order.text;
  return planned;
}

}  // namespace tilefly::test
