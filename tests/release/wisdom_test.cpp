// Wisdom that a release wrote is still followed. The planner passes over a line whose problem, solver or
// variant it does not know, so nothing else would show a change to their text.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "cpu/instruction_sets.hpp"
#include "gpu/libraries.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/support.hpp"
#include "planner/wisdom.hpp"
#include "solvers/gemm/system_blas.hpp"

namespace tilefly::test {
namespace {

struct Line {
  std::string text;
  std::string machine;
  std::string problem;
  Method method;

  /// What follows `key` in the machine's field; empty if that lacks it.
  [[nodiscard]] std::string value_of(const std::string& key) const {
    std::smatch found;
    return std::regex_search(machine, found, std::regex(key + R"((\w+))")) ? found.str(1) : "";
  }
};

/// Of every file in tests/release whose name ends in .wisdom.
std::vector<Line> stored_lines() {
  const std::regex fields(R"(tilefly-wisdom-1 \| (.*?) \| (.*?) \| (.*?) \| (.*) \| \w+)");
  std::vector<Line> lines;
  for (const auto& file :
       std::filesystem::directory_iterator(variable("test_source_dir") + "/tests/release")) {
    if (file.path().extension() != ".wisdom") continue;
    std::ifstream stream(file.path());
    for (std::string text; std::getline(stream, text);) {
      if (text.starts_with('#')) continue;
      std::smatch found;
      EXPECT_TRUE(std::regex_match(text, found, fields)) << text;
      lines.push_back({.text = text,
                       .machine = found[1],
                       .problem = found[2],
                       .method = {.solver = found[3], .variant = found[4]}});
    }
  }
  return lines;
}

/// Plans as the line's machine would, with that line as its only wisdom.
void expect_followed(const Line& line) {
  const bool on_cpu = line.machine.starts_with("cpu ");
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline,
                           gpu::reference_gpu(on_cpu ? 90 : std::stoi(line.value_of("sm_"))), &precompiled);
  const std::string accuracy =
      line.problem.starts_with("gemm") ? " accuracy=" + line.value_of("accuracy=") : "";
  Request request = api::GeneratedCall(line.problem + accuracy).request_on(device);
  if (on_cpu) {
    request.target = {.accuracy = request.target.accuracy, .threads = std::stoi(line.value_of("threads="))};
  }
  if (const std::string limit = line.value_of("max_bytes="); !limit.empty()) {
    request.target.max_workspace_bytes = std::stoull(limit);
  }
  forget_wisdom();
  import_wisdom(line.text);
  const Decision decision = decide(solver_table(), request);
  const Plan& plan = *decision.plan;
  EXPECT_TRUE(decision.basis == "from wisdom" && plan.solver == line.method.solver &&
              plan.variant == line.method.variant)
      << line.text << "\ngot " << plan.solver << " [" << plan.variant << "], " << decision.basis << ", for "
      << plan.problem;
}

class ReleasedWisdom : public testing::Test {
 protected:
  template <class Wanted>
  static void expect_all_followed(Wanted wanted) {
    std::vector<Line> lines = stored_lines();
    std::erase_if(lines, [&](const Line& line) { return !wanted(line); });
    EXPECT_FALSE(lines.empty());
    for (const Line& line : lines) EXPECT_NO_THROW(expect_followed(line)) << line.text;
  }

 private:
  /// No folder can be made here, so the lines reach no other test.
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", "/dev/null/cache"};
};

TEST_F(ReleasedWisdom, IsFollowedOnAGpu) {
  if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  expect_all_followed([](const Line& line) { return line.machine.starts_with("gpu "); });
}

TEST_F(ReleasedWisdom, IsFollowedOnTheCpu) {
  expect_all_followed([](const Line& line) {
    const auto& [solver, variant] = line.method;
    if (solver == "cpu-fft") return variant.starts_with(cpu::best_instruction_set().name);
    // Without a BLAS, a product may have a single candidate, and so no use for wisdom.
    return line.machine.starts_with("cpu ") && (has_system_blas() || !line.problem.starts_with("gemm"));
  });
}

}  // namespace
}  // namespace tilefly::test
