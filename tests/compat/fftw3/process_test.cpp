// The rest of the interface, and what programs do round it: threads, forks and exit.
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <optional>
#include <thread>

#include "compat/fftw3/trial.hpp"

namespace tilefly::fftw_test {
namespace {

FFTW_SUITE(Process);

TYPED_TEST(Process, APlanAnswersQuestions) {
  Trial<TypeParam> trial(row_major({}, {12}, {16}));
  const auto plan = trial.plan();
  expect_answers<TypeParam>(plan);
  trial.use_up(plan);
  FFTW(destroy_plan)(nullptr);
}

TYPED_TEST(Process, MemoryIsAligned) {
  TypeParam* const values = FFTW(alloc_real)(9);
  EXPECT_EQ(std::bit_cast<std::uintptr_t>(values) % 16, 0);
  EXPECT_EQ(FFTW(alignment_of)(values), 0);
  EXPECT_EQ(FFTW(alignment_of)(values + 1), sizeof(TypeParam));
  EXPECT_EQ(FFTW(alignment_of)(values + 4), 0);
  FFTW(free)(values);
  auto* const pairs = FFTW(alloc_complex)(1000);
  std::memset(pairs, 0, 2000 * sizeof(TypeParam));
  FFTW(free)(pairs);
}

TYPED_TEST(Process, PlansUseTheThreadsAskedFor) {
  EXPECT_EQ(FFTW(init_threads)(), 1);
  EXPECT_EQ(FFTW(planner_nthreads)(), 1);
  FFTW(plan_with_nthreads)(3);
  EXPECT_EQ(FFTW(planner_nthreads)(), 3);
  FFTW(set_timelimit)(0.01);
  try_shape<TypeParam>(row_major({}, {16, 16}, {12}), FFTW_MEASURE);
  FFTW(set_timelimit)(FFTW_NO_TIMELIMIT);
  FFTW(plan_with_nthreads)(-2);
  EXPECT_EQ(FFTW(planner_nthreads)(), 1);
  FFTW(cleanup_threads)();
  try_shape<TypeParam>(row_major({}, {12}));
  FFTW(cleanup)();
}

TYPED_TEST(Process, ManyThreadsShareOnePlan) {
  for (const bool is_split : {false, true}) {
    const Shape shape = row_major({.is_split = is_split}, {6, 10});
    Trial<TypeParam> first(shape);
    const auto plan = first.plan();
    const auto work = [&] {
      Trial<TypeParam> own(shape);
      for (int round = 0; round < 10; ++round) own.run_as_new_arrays(plan);
    };
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) thread = std::jthread(work);
    threads.clear();
    first.use_up(plan);
  }
}

FFTW_SUITE(BeyondProcess);

TYPED_TEST(BeyondProcess, ManyThreadsPlanAndDestroyWithNoLock) {
  std::vector<std::jthread> threads(8);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::jthread([thread] {
      for (int round = 0; round < 24; ++round) {
        try_shape<TypeParam>(row_major({.kind = every_kind[(thread + round) % 4]}, {30 + round % 3, 6}));
        if (round % 8 == 0) FFTW(forget_wisdom)();
      }
    });
  }
}

TYPED_TEST(BeyondProcess, AnAllocationThatOverflowsIsNull) {
  EXPECT_EQ(FFTW(alloc_complex)(SIZE_MAX / 8 + 2), nullptr);
}

struct Held {
  Held() = default;
  ~Held() { trial.use_up(plan); }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  Held(Held&&) = delete;
  Held& operator=(Held&&) = delete;

  Trial<float> trial{row_major({}, {16})};
  fftwf_plan plan = trial.plan();
};

[[noreturn]] void exit_with_plans() {
  // The handler is older than any state of the library's, so it runs after that has had its turn to end.
  static std::optional<Held> early;
  static_cast<void>(std::atexit([] {
    early.reset();
    if (testing::Test::HasFailure()) _exit(1);
  }));
  early.emplace();
  thread_local Held local;
  local.trial.run_as_new_arrays(local.plan);
  std::exit(0);
}

TEST(Lifetime, PlansRunInDestructorsAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_plans(), testing::ExitedWithCode(0), "^$");
}

TEST(Lifetime, AForkedChildUsesItsParentsPlanAndMakesItsOwn) {
  Held parents;
  parents.trial.run_as_new_arrays(parents.plan);
  const pid_t child = fork();
  if (child == 0) {
    parents.trial.run_as_new_arrays(parents.plan);
    try_shape<double>(row_major({.kind = r2c}, {5, 8}));
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace tilefly::fftw_test
