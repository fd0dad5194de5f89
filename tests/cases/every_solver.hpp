// Runs a transform on given numbers, with the planner's choice and then with each solver that takes it.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/harness/case.hpp"
#include "cli/harness/library.hpp"

namespace tilefly::test {

/// The vendor's are a group of their own, so that they are skipped where only ours can run.
enum class Solvers : std::uint8_t { cpu, gpu, vendor };

/// Real numbers, and complex ones as pairs. Arrays hold them in their own precision.
using Reals = std::vector<double>;

/// A test is skipped if no plan could be made for it on this machine.
class EverySolver : public testing::TestWithParam<Solvers> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static std::int32_t memory();
  [[nodiscard]] static harness::Case placed(const std::string& problem);

  void for_each_plan(const std::string& problem,
                     const std::function<void(const Call&, const tilefly_plan&)>& body);

  /// The memory from the output's `data` to its last element, after a run. Checks that a separate input is
  /// kept. Both arrays start `shift` bytes after an aligned address.
  static Reals run(const Call& call, const tilefly_plan& plan, const Reals& input, std::size_t shift = 0,
                   void* stream = nullptr);

  /// Every plan's output starts with `wanted`, to within `tolerance` times its largest value.
  void expect(const std::string& problem, const Reals& input, const Reals& wanted, double tolerance,
              std::size_t shift = 0);

  /// The verifier finds no fault with any plan.
  void verify(const std::string& problem);

 private:
  std::atomic<int> plans_ = 0;
  std::atomic<int> missing_ = 0;
};

/// The largest difference, relative to the largest of `wanted`; infinite for a NaN.
double worst_difference(const Reals& got, const Reals& wanted);

std::string name_of_group(const testing::TestParamInfo<Solvers>& group);

}  // namespace tilefly::test

#define TILEFLY_ON_EVERY_SOLVER(Suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Solvers::cpu, Solvers::gpu, Solvers::vendor), \
                           name_of_group)
