// What the tests of convolutions, streaming filters and short-time transforms share.
#pragma once

#include <complex>
#include <ostream>
#include <random>

#include "api/arrays.hpp"

namespace tilefly::test {

/// Where the arrays are, and who computes.
struct Site {
  const char* name;
  std::int32_t memory;
  std::int32_t backend;

  friend std::ostream& operator<<(std::ostream& stream, const Site& site) { return stream << site.name; }
};

inline auto all_sites() {
  return testing::Values(Site{"cpu", TILEFLY_MEMORY_HOST, TILEFLY_BACKEND_CPU},
                         Site{"device", TILEFLY_MEMORY_DEVICE, TILEFLY_BACKEND_GPU},
                         Site{"staged", TILEFLY_MEMORY_HOST, TILEFLY_BACKEND_GPU});
}

class AtSite : public testing::TestWithParam<Site> {
 protected:
  void SetUp() override {
    if (GetParam().backend == TILEFLY_BACKEND_GPU) {
      SKIP_WITHOUT_GPU();
    }
    options.backend = GetParam().backend;
  }

  static Floats placed(const std::vector<float>& values) { return {values, GetParam().memory}; }
  static Floats blank(std::size_t count) { return placed(std::vector<float>(count, -7)); }

  tilefly_options options{};
};

/// Between -1 and 1.
inline std::vector<float> noise(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

inline OwnedPlan convolution_plan(const tilefly_array& signal, const tilefly_array& filter,
                                  const tilefly_array& out, const tilefly_options& options,
                                  decltype(&tilefly_plan_convolve) make = tilefly_plan_convolve) {
  tilefly_plan* plan = nullptr;
  EXPECT_OK(make(&plan, &signal, &filter, &out, TILEFLY_LAST_AXIS, TILEFLY_MODE_FULL, &options));
  return {plan, tilefly_plan_destroy};
}

inline tilefly_array with_flags(tilefly_array array, std::uint32_t flags) {
  array.flags = flags;
  return array;
}

/// Runs a plan whose filter is fixed.
inline tilefly_status run_fixed(const OwnedPlan& plan, const void* signal, void* out,
                                const tilefly_launch& launch = {}) {
  const std::array<const void*, 2> inputs{signal, nullptr};
  return tilefly_run(plan.get(), inputs.data(), &out, &launch);
}

}  // namespace tilefly::test
