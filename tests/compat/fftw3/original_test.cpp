// What only a program with an FFTW of its own can do.
#include <dlfcn.h>

#include <atomic>

#include "compat/fftw3/trial.hpp"

namespace tilefly::fftw_test {
namespace {

/// A function of FFTW's own, whatever is preloaded.
template <class Real, class Function>
Function* from_original(Function* /*like*/, const std::string& name) {
  const bool is_double = std::is_same_v<Real, double>;
  void* const library = dlopen(is_double ? "libfftw3.so.3" : "libfftw3f.so.3", RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<Function*>(dlsym(library, ((is_double ? "fftw_" : "fftwf_") + name).c_str()));
}

FFTW_SUITE(Original);

TYPED_TEST(Original, TakesItsOwnPlansBack) {
  const auto plan_there = from_original<TypeParam>(FFTW(plan_guru64_dft), "plan_guru64_dft");
  ASSERT_NE(plan_there, nullptr);
  const Shape shape = row_major({}, {12}, {16});
  Trial<TypeParam> trial(shape);
  const auto plan = plan_there(1, shape.axes.data(), 1, shape.loops.data(), trial.complex_in(),
                               trial.complex_out(), FFTW_FORWARD, FFTW_ESTIMATE);
  expect_answers<TypeParam>(plan);
  Trial<TypeParam>(shape).run_as_new_arrays(plan);
  trial.use_up(plan);
}

TYPED_TEST(Original, SharesMemory) {
  from_original<TypeParam>(FFTW(free), "free")(FFTW(malloc)(100));
  auto* const values = static_cast<TypeParam*>(from_original<TypeParam>(FFTW(malloc), "malloc")(100));
  EXPECT_EQ(FFTW(alignment_of)(values + 1),
            from_original<TypeParam>(FFTW(alignment_of), "alignment_of")(values + 1));
  FFTW(free)(values);
}

/// With the automatic back end, so that FFTW plans and computes.
FFTW_SUITE(PassedOn);

TYPED_TEST(PassedOn, WisdomOnlyIsNullWithoutWisdom) {
  FFTW(forget_wisdom)();
  EXPECT_EQ(Trial<TypeParam>(row_major({}, {20})).plan(FFTW_WISDOM_ONLY), nullptr);
}

TYPED_TEST(PassedOn, ThreadsReachTheProgramsLoop) {
  const auto loop = [](void* (*work)(char*), char* jobs, std::size_t job_size, int job_count, void* loops) {
    ++*static_cast<std::atomic<int>*>(loops);
    for (int job = 0; job < job_count; ++job) work(jobs + job * job_size);
  };
  std::atomic<int> loops = 0;
  // Without fftw_init_threads, FFTW calls that and fftw_cleanup by name from in here.
  FFTW(plan_with_nthreads)(2);
  FFTW(make_planner_thread_safe)();
  FFTW(threads_set_callback)(loop, &loops);
  try_shape<TypeParam>(row_major({}, {64}, {64}));
  FFTW(threads_set_callback)(nullptr, nullptr);
  FFTW(cleanup_threads)();
  EXPECT_GT(loops, 0);
}

}  // namespace
}  // namespace tilefly::fftw_test
