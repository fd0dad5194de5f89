// Verifying one chosen variant of a solver.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/settings.hpp"
#include "base/threads.hpp"
#include "cli/harness/case.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/library.hpp"
#include "cli/harness/trial.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::harness {

struct Wanted {
  std::string problem;
  std::string solver = "pass";
  std::string feature{};  ///< Text that the variant must hold.

  [[nodiscard]] Case placed() const { return Case(problem).at(Site::gpu).with("solver", solver); }

  [[nodiscard]] OwnedPlan plan() const {
    for (const OfferReport& offer : offers_for(placed().call())) {
      for (const CandidateReport& candidate : offer.candidates) {
        if (offer.solver == solver && candidate.variant.find(feature) != std::string::npos) {
          return make_plan(placed().call(), candidate.variant);
        }
      }
    }
    throw std::runtime_error(format("{} has no variant with \"{}\" for {}", solver, feature, problem));
  }
};

class Variants : public testing::Test {
 protected:
  void SetUp() override {
    if (test::test_gpu() == test::TestGpu::none) GTEST_SKIP() << "there is no GPU";
  }

  static void verify(const std::vector<Wanted>& list) {
    run_jobs(default_threads(), list.size(), [&](std::size_t index) {
      const Case placed = list[index].placed();
      const Trial trial(placed.call(), {.work = 2e6});
      EXPECT_EQ(trial.judge(placed.call(), *list[index].plan()).fault, "") << placed.text();
    });
  }

  static bool has_clusters() {
    const auto is_cluster = [](const OfferReport& offer) {
      return offer.solver == "cluster" && !offer.candidates.empty();
    };
    return std::ranges::any_of(offers_for(Case("fft c64 4096").at(Site::gpu).call()), is_cluster);
  }
};

}  // namespace tilefly::harness
