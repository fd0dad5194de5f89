// Fails each allocation and each driver call of a job in turn.
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "api/arrays.hpp"
#include "faults/attempt.hpp"
#include "faults/jobs.hpp"
#include "gpu/support.hpp"
#include "planner/wisdom.hpp"

namespace tilefly::test {
namespace {

using Kind = Fault::Kind;

/// A cache may grow once after a fault, but a leak grows whenever the fault is repeated.
constexpr int repeats_that_show_a_leak = 8;

class Sweep : public testing::TestWithParam<Job> {
 protected:
  void SetUp() override {
    if (GetParam().uses_gpu) SKIP_WITHOUT_STANDIN();
    set_fault({});
    ASSERT_EQ(attempt(call_once), "");
  }

  /// Afterwards nothing is cached, so that each attempt makes the same calls.
  static std::string attempt(const Caller& caller, bool may_leak = false) {
    const standin::Census before = census();
    const std::string fault = GetParam().run(caller);
    const std::string leak = forget_and_find_leak(before, GetParam().threads);
    std::filesystem::remove(wisdom_path().value());
    if (GetParam().uses_gpu) reset_device();
    return may_leak ? fault : fault + leak;
  }

  /// Whether to go on to the next fault: the job got as far as this one, and all was well.
  static bool survives(const Fault& fault) {
    std::string wrong;
    for (int repeat = 1; wrong.empty(); ++repeat) {
      const std::size_t before = heap_bytes();
      set_fault(fault);
      wrong = attempt(call_under_fault);
      // What the stand-in holds is on the heap too.
      const bool is_level = heap_bytes() <= before || release_may_have_been_refused();
      if (wrong.empty() && is_level) return !struck_function().empty();
      if (repeat == repeats_that_show_a_leak) wrong += "host memory leaks";
    }
    ADD_FAILURE() << "after " << fault << ", in " << struck_function() << ": " << wrong;
    return false;
  }

  static void fail_each(Kind kind, bool lasts) {
    long index = 0;
    while (survives({.kind = kind, .index = index, .lasts = lasts})) ++index;
    EXPECT_GT(index, 0);
  }

  static void fail_each_driver_call() {
    fail_each(Kind::driver, false);
    fail_each(Kind::device_memory, false);
    fail_each(Kind::device_memory, true);
    break_the_gpu_at_each_call();
  }

 private:
  /// As after an illegal access, every later call fails too, until the program resets the device.
  static void break_the_gpu_at_each_call() {
    for (long index = 0; !HasFailure(); ++index) {
      set_fault({.kind = Kind::driver, .index = index, .lasts = true});
      const std::string fault = attempt(call_until_failure, true);
      if (struck_function().empty()) return;
      EXPECT_TRUE(fault.empty() || fault.ends_with(gave_up)) << "at call " << index << ": " << fault;
      EXPECT_EQ(attempt(call_once), "") << "after a reset, since call " << index << " had failed";
    }
  }

  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

TEST_P(Sweep, EachPlaceThatAllocatesAndEachDriverCall) {
  const std::vector<long> indices =
      allocations_from_new_places(GetParam().frames, [] { EXPECT_EQ(attempt(call_under_fault), ""); });
  ASSERT_FALSE(indices.empty());
  for (const long index : indices) {
    for (const bool lasts : {false, true}) {
      ASSERT_TRUE(survives({.kind = Kind::host_memory, .index = index, .lasts = lasts}))
          << "at allocation " << index << ", unless that was never reached";
    }
  }
  if (GetParam().uses_gpu) fail_each_driver_call();
}

using LargeSweep = Sweep;

TEST_P(LargeSweep, EachAllocationAndEachDriverCall) {
  for (const bool lasts : {false, true}) fail_each(Kind::host_memory, lasts);
  if (GetParam().uses_gpu) fail_each_driver_call();
}

/// The sweep must notice each of these. A job's name is the complaint that it is to draw.
using SweepOfAFlaw = Sweep;

std::vector<void*> leaked;

TEST_P(SweepOfAFlaw, Fails) {
  EXPECT_NONFATAL_FAILURE(survives({.kind = Kind::host_memory}), GetParam().name);
  std::ranges::for_each(std::exchange(leaked, {}), tilefly_free);
}

/// Its one call allocates, and answers a failure with `flaw`.
Job flawed_job(const char* complaint, const Step& flaw, bool uses_gpu = false) {
  const auto step = [flaw] {
    void* memory = nullptr;
    if (tilefly_malloc(&memory, 1, TILEFLY_MEMORY_HOST, nullptr) != TILEFLY_OK) return flaw();
    tilefly_free(memory);
    return tilefly_status{TILEFLY_OK};
  };
  return {.name = complaint, .uses_gpu = uses_gpu, .run = [=](const Caller& caller) {
            if (uses_gpu) gpu::open_device(0);
            return fault_in([&] {
              caller(step);
              return "";
            });
          }};
}

template <std::int32_t Memory>
tilefly_status leak() {
  return tilefly_malloc(&leaked.emplace_back(), 1024, Memory, nullptr);
}

INSTANTIATE_TEST_SUITE_P(, SweepOfAFlaw,
                         testing::Values(flawed_job("the call gave status",
                                                    [] { return TILEFLY_DEVICE_ERROR; }),
                                         flawed_job("host memory leaks", leak<TILEFLY_MEMORY_HOST>),
                                         flawed_job("1 device buffers", leak<TILEFLY_MEMORY_DEVICE>, true)));
INSTANTIATE_TEST_SUITE_P(, Sweep, testing::ValuesIn(quick_jobs()));
// Its search allocates too often for each allocation to be failed.
INSTANTIATE_TEST_SUITE_P(LargeSearch, Sweep,
                         testing::Values(job_for("ifft c64 2x2310 memory=device solver=launches",
                                                 Form::planned)));
INSTANTIATE_TEST_SUITE_P(, LargeSweep, testing::ValuesIn(large_jobs()));

}  // namespace
}  // namespace tilefly::test
