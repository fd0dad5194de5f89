// Faults in what happens only once in a process, and in the automatic back end, which remembers them.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "api/arrays.hpp"
#include "api/boundary/guard.hpp"
#include "api/plans/plan.hpp"
#include "faults/attempt.hpp"
#include "faults/child.hpp"
#include "faults/jobs.hpp"
#include "gpu/support.hpp"
#include "problem/text_call.hpp"

namespace tilefly::test {
namespace {

using Kind = Fault::Kind;

constexpr const char* staged_problem = "fft c64 2x16 memory=host backend=gpu solver=pass threads=1";

/// A process's first job has the fault. It must then fork and exit as usual.
std::string start_with(const Job& job, const Fault& fault) {
  return in_child([&] {
    set_fault(fault);
    std::string wrong = job.run(call_under_fault);
    const std::string_view function = struck_function();
    if (has_failed_to_start()) {
      const bool has_no_gpu = wrong.starts_with(format("status {}:", int{TILEFLY_NO_GPU}));
      wrong = has_no_gpu ? Use("fft c64 8 memory=host").fault(Form::one_call) : "a GPU was found";
    }
    wrong += forget_and_find_leak({}, job.threads) + in_child([] { return ""; });
    if (wrong.empty()) return std::string(function.empty() ? never_struck : "");
    return format("in {}: {}", function, wrong);
  });
}

void fail_each_place_that_allocates(const Job& job) {
  std::istringstream indices(in_child([&] {
    std::string list;
    for (const long index : allocations_from_new_places(job.frames, [&] { job.run(call_under_fault); }))
      list += format("{} ", index);
    return list;
  }));
  long index = 0;
  while (indices >> index) {
    std::filesystem::remove_all(variable("TILEFLY_CACHE_DIR"));
    ASSERT_THAT(start_with(job, {.kind = Kind::host_memory, .index = index}),
                testing::AnyOf("", never_struck))
        << job.name << ", at allocation " << index;
  }
  EXPECT_GT(index, 0) << indices.str();
}

class FirstCall : public testing::Test {
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder() + "/cache"};
};

TEST_F(FirstCall, OnTheCpuWithoutMemory) {
  EXPECT_IN_NEW_PROCESS([] {
    fail_each_place_that_allocates(job_for("fft c64 16x2048 backend=cpu threads=3", Form::one_call));
    fail_each_place_that_allocates(wisdom_job());
  });
}

TEST_F(FirstCall, OnTheGpuWithoutMemory) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] { fail_each_place_that_allocates(job_for(staged_problem, Form::one_call)); });
}

TEST_F(FirstCall, WithEachDriverCallFailing) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] {
    const Job job = job_for(staged_problem, Form::one_call);
    fail_each_call(Kind::driver, false, [&](const Fault& fault) { return start_with(job, fault); });
  });
}

/// Plans and runs as the automatic back end does once it has chosen the GPU, which takes far larger work.
std::string solve_automatically(const Fault& fault) {
  const Use use(staged_problem);
  const tilefly_options given = use.call().all_options();
  api::Options options = api::read_options(&given);
  api::Residence residence = api::locate(use.call(), options, 1);
  residence.reason = PlacementReason::gpu_is_faster;
  options.solver = {};
  set_fault(fault);
  resume_fault();
  const std::string wrong =
      fault_in([&] { return use.fault(*api::make_plan(use.call(), options, residence)); });
  pause_fault();
  return wrong.empty() && struck_function().empty() ? std::string(never_struck) : wrong;
}

TEST_F(FirstCall, OfTheAutomaticBackEndSucceedsWhereverTheGpuBreaks) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] {
    fail_each_call(Kind::driver, true,
                   [](const Fault& fault) { return in_child([&] { return solve_automatically(fault); }); });
  });
}

}  // namespace
}  // namespace tilefly::test
