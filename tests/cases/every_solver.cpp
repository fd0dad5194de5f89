#include "cases/every_solver.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "cli/harness/trial.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {

using namespace harness;

void EverySolver::SetUp() {
  if (GetParam() != Solvers::cpu && test_gpu() == TestGpu::none) GTEST_SKIP() << "there is no GPU";
  if (GetParam() == Solvers::vendor && on_standin()) GTEST_SKIP() << "cuFFT needs a real GPU";
}

void EverySolver::TearDown() {
  if (plans_ == 0 && missing_ > 0 && !HasFailure()) GTEST_SKIP() << "no solver of this group takes it here";
}

std::int32_t EverySolver::memory() {
  return GetParam() == Solvers::cpu ? TILEFLY_MEMORY_HOST : TILEFLY_MEMORY_DEVICE;
}

Case EverySolver::placed(const std::string& problem) {
  return Case(problem).at(GetParam() == Solvers::cpu ? Site::cpu : Site::gpu);
}

void EverySolver::for_each_plan(const std::string& problem,
                                const std::function<void(const Call&, const tilefly_plan&)>& body) {
  const Case unforced = placed(problem);
  const bool for_vendor = GetParam() == Solvers::vendor;
  std::vector<Case> forced;
  if (!for_vendor) forced.push_back(unforced);
  for (const OfferReport& offer : offers_for(unforced.call())) {
    const bool is_vendor = offer.solver.find("cufft") != std::string::npos;
    if (!offer.candidates.empty() && is_vendor == for_vendor)
      forced.push_back(unforced.with("solver", offer.solver));
  }
  if (forced.empty()) ++missing_;
  for (const Case& one : forced) {
    SCOPED_TRACE(one.text());
    OwnedPlan plan;
    try {
      plan = make_plan(one.call());
    } catch (const Error& error) {
      // The planner must always have a plan, but on the stand-in that may be cuFFT's.
      const bool may_be_missing = on_standin() ? GetParam() == Solvers::gpu : !one.call().solver.empty();
      EXPECT_TRUE(may_be_missing && error.status() == Status::unsupported) << error.what();
      ++missing_;
      continue;
    }
    ++plans_;
    body(one.call(), *plan);
  }
}

Reals EverySolver::run(const Call& call, const tilefly_plan& plan, const Reals& input, std::size_t shift,
                       void* stream) {
  const DType real = real_of(type_of(call.output));
  const std::size_t size = size_of(real);
  Reals result(extent_of(call.output).count * parts_of(type_of(call.output)));
  std::vector<std::byte> before(std::max(input.size(), result.size()) * size, std::byte{0xFF});
  const Memory out(shift + before.size(), memory());
  transfer(out.data() + shift, before.data(), before.size(), memory());
  for (std::size_t index = 0; index < input.size(); ++index)
    store_real(real, input[index], &before[index * size]);
  const Memory in(shift + before.size(), memory());
  transfer(in.data() + shift, before.data(), before.size(), memory());

  const void* const from = in.data() + shift;
  void* const to = (call.in_place() ? in : out).data() + shift;
  tilefly_launch launch{};
  launch.stream = stream;
  check(tilefly_run(&plan, &from, &to, &launch));

  std::vector<std::byte> after(before.size());
  transfer(after.data(), from, after.size(), memory());
  EXPECT_TRUE(call.in_place() || after == before) << "the input was changed";
  transfer(after.data(), to, after.size(), memory());
  for (std::size_t index = 0; index < result.size(); ++index)
    result[index] = load_real(real, &after[index * size]);
  return result;
}

void EverySolver::expect(const std::string& problem, const Reals& input, const Reals& wanted,
                         double tolerance, std::size_t shift) {
  for_each_plan(problem, [&](const Call& call, const tilefly_plan& plan) {
    EXPECT_LE(worst_difference(run(call, plan, input, shift), wanted), tolerance);
  });
}

void EverySolver::verify(const std::string& problem) {
  const Trial trial(Case(problem).call(), {.work = 2e6});
  for_each_plan(problem, [&](const Call& call, const tilefly_plan& plan) {
    EXPECT_EQ(trial.judge(call, plan).fault, "");
  });
}

double worst_difference(const Reals& got, const Reals& wanted) {
  double worst = 0;
  double largest = 0;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (std::isnan(got.at(index))) return INFINITY;
    worst = std::max(worst, std::abs(got[index] - wanted[index]));
    largest = std::max(largest, std::abs(wanted[index]));
  }
  return worst / largest;
}

std::string name_of_group(const testing::TestParamInfo<Solvers>& group) {
  return group.param == Solvers::cpu ? "cpu" : group.param == Solvers::gpu ? "gpu" : "vendor";
}

}  // namespace tilefly::test
