// The planner, with solvers that exist only here.
#include "planner/planner.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/support.hpp"
#include "kernels/graph/bindings.cuh"
#include "planner/measure.hpp"
#include "planner/ranking.hpp"
#include "planner/wisdom.hpp"
#include "planner/wisdom_book.hpp"
#include "problem/fused_function.hpp"

namespace tilefly {
namespace {

using test::status_of;

CopyProblem problem_of(std::int64_t length) {
  return {.axes = {{.length = length, .in_stride = 1, .out_stride = 1}}};
}

Candidate candidate(const char* variant, double seconds, std::size_t promised = 0, std::size_t needed = 0) {
  return {.variant = variant, .seconds = seconds, .workspace_bytes = promised, .build = [needed] {
            return Plan{.run = [](const Run&) {}, .workspace_bytes = needed};
          }};
}

Offer offer_sizes(const CopyProblem&, const Target&, Planner&) {
  return {.candidates = {candidate("small", 3, 10, 10), candidate("large", 1, 1000, 1000),
                         candidate("modest", 2, 10, 100)}};
}

Offer offer_nothing(const CopyProblem&, const Target&, Planner&) { return decline("not today"); }

Offer offer_broken(const CopyProblem&, const Target&, Planner&) {
  return offer_one({.variant = "", .build = []() -> Plan { fail(Status::unsupported, "no compiler"); }});
}

int halving_offers = 0;

/// Asks for its own problem, and twice for half of it.
Offer offer_halving(const CopyProblem& problem, const Target& target, Planner& planner) {
  ++halving_offers;
  EXPECT_FALSE(planner.choose(problem, target));
  if (problem.axes.empty()) return offer_one(candidate("leaf", 0));
  const auto first = planner.choose(problem_of(problem.axes[0].length / 2), target);
  const auto second = planner.choose(problem_of(problem.axes[0].length / 2), target);
  return offer_one({.variant = "", .build = [=] {
                      EXPECT_EQ(first->build(), second->build());
                      return Plan{.run = {}, .children = {first->build()}};
                    }});
}

/// Lengths 4 and 8 each go through the other for a second, or go alone; any other length offers both.
Offer offer_detours(const CopyProblem& problem, const Target& target, Planner& planner) {
  const std::int64_t length = element_count(problem.axes);
  if (length != 4 && length != 8) {
    planner.choose(problem_of(4), target);
    return offer_one(candidate("", planner.choose(problem_of(8), target)->seconds));
  }
  const auto detour = planner.choose(problem_of(12 - length), target);
  const double alone = length == 4 ? 1 : 100;
  return offer_one(candidate("", detour ? std::min(alone, detour->seconds + 1) : alone));
}

/// The better estimate belongs to a plan that does thousands of times the work.
Offer offer_misjudged(const CopyProblem& problem, const Target&, Planner&) {
  const auto slow = [bytes = 4 * static_cast<std::size_t>(element_count(problem.axes))] {
    return Plan{.run = [bytes](const Run& run) { std::memcpy(run.output(), run.input(), bytes); }};
  };
  return {.candidates = {{.variant = "slow", .seconds = 1, .build = slow}, candidate("quick", 2)}};
}

constexpr Solver sizes = make_solver<CopyProblem, offer_sizes>("sizes", Place::cpu);
constexpr Solver nothing = make_solver<CopyProblem, offer_nothing>("nothing", Place::cpu);
constexpr Solver broken = make_solver<CopyProblem, offer_broken>("broken", Place::cpu);
constexpr Solver halving = make_solver<CopyProblem, offer_halving>("halving", Place::cpu);
constexpr Solver detours = make_solver<CopyProblem, offer_detours>("detours", Place::cpu);
constexpr Solver misjudged = make_solver<CopyProblem, offer_misjudged>("misjudged", Place::cpu);
constexpr Solver reserve = as_last_resort(halving);

PlanPointer plan_with(const std::vector<const Solver*>& solvers, std::size_t limit = SIZE_MAX) {
  return decide(solvers, {.problem = problem_of(8), .target = {.max_workspace_bytes = limit}}).plan;
}

TEST(Planner, TakesTheQuickestThatCanBeBuiltWithinTheLimit) {
  EXPECT_EQ(plan_with({&nothing, &broken, &sizes})->variant, "large");
  EXPECT_EQ(plan_with({&sizes}, 100)->variant, "modest");
  EXPECT_EQ(plan_with({&sizes}, 99)->variant, "small");
}

/// The variant that wins on an H100, of two from solvers that are listed in this order.
std::string winner_of(Candidate first, Candidate second, double negligible_seconds = 0) {
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90));
  const Ranking ranking(problem_of(8),
                        {.place = Place::gpu, .device = &device, .negligible_seconds = negligible_seconds},
                        {{&sizes, offer_one(std::move(first))}, {&nothing, offer_one(std::move(second))}});
  return ranking.best().variant;
}

TEST(Ranking, GivesATieToTheSolverThatIsListedFirst) {
  EXPECT_EQ(winner_of(candidate("first", 1.02), candidate("second", 1)), "first");
  EXPECT_EQ(winner_of(candidate("first", 1.04), candidate("second", 1)), "second");
}

TEST(Ranking, CompilesOnlyForASavingThatIsNeitherDoubtfulNorNegligible) {
  const auto compiled = [](double seconds, double error) {
    return Candidate{
        .variant = "compiled", .seconds = seconds, .build = {}, .compiles = true, .estimate_error = error};
  };
  EXPECT_EQ(winner_of(candidate("ready", 1), compiled(0.9, 0.04)), "compiled");
  EXPECT_EQ(winner_of(candidate("ready", 1), compiled(0.9, 0.15)), "ready");
  EXPECT_EQ(winner_of(candidate("ready", 1), compiled(0.9, 0.04), 0.2), "ready");
}

TEST(Ranking, WantsSpeedInReturnForMuchOfTheGpusMemory) {
  constexpr std::size_t quarter = std::size_t{20} << 30;
  EXPECT_EQ(winner_of(candidate("large", 1, quarter), candidate("lean", 1.9)), "lean");
  EXPECT_EQ(winner_of(candidate("large", 1, quarter), candidate("lean", 2.1)), "large");
  EXPECT_EQ(winner_of(candidate("large", 1, quarter / 2), candidate("lean", 1.1)), "large");
}

TEST(Planner, TakesAVariantAfterTheSolversName) {
  const std::vector<const Solver*> solvers{&sizes};
  EXPECT_EQ(decide(solvers, {.problem = problem_of(8), .solver = "sizes: small"}).plan->variant, "small");
  EXPECT_EQ(status_of([&] { decide(solvers, {.problem = problem_of(8), .solver = "sizes: huge"}); }),
            Status::unsupported);
}

TEST(Planner, RefusesWithEveryReason) {
  EXPECT_EQ(status_of([] { plan_with({&nothing, &sizes}, 9); }), Status::no_memory);
  EXPECT_EQ(status_of([] { plan_with({&nothing}, 9); }), Status::unsupported);
  try {
    plan_with({&nothing, &broken});
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), Status::unsupported);
    EXPECT_TRUE(std::string(error.what()).ends_with("\n  nothing: not today\n  broken: no compiler"));
  }
}

TEST(Planner, AsksEachQuestionOnceAndCutsCycles) {
  halving_offers = 0;
  const PlanPointer plan = plan_with({&halving});
  EXPECT_EQ(halving_offers, 4);
  EXPECT_EQ(solver_names(*plan), "halving");
  EXPECT_NE(describe(*plan).find("\n      halving [leaf]: copy"), std::string::npos) << describe(*plan);
}

TEST(Planner, DoesNotReuseAnAnswerThatACycleNarrowed) {
  EXPECT_EQ(explain(std::array{&detours}, {.problem = problem_of(2)}).at(0).offer.candidates.at(0).seconds,
            2);
}

TEST(Planner, KeepsALastResortForWhenOthersDecline) {
  EXPECT_EQ(plan_with({&reserve, &sizes})->solver, "sizes");
  EXPECT_EQ(plan_with({&reserve, &nothing})->solver, "halving");
  EXPECT_EQ(explain(std::array{&reserve, &sizes}, {.problem = problem_of(8)}).size(), 2U);
}

TEST(Planner, TurnsToALastResortWhenNothingElseCanBeBuilt) {
  constexpr Solver spare = as_last_resort(sizes);
  EXPECT_EQ(plan_with({&broken, &spare})->solver, "sizes");
  EXPECT_EQ(status_of([&] { plan_with({&broken, &spare}, 1); }), Status::unsupported);
}

Offer offer_if_needed(const CopyProblem&, const Target&, Planner& planner) {
  return planner.time_to_beat() <= 1 ? decline("beaten") : offer_one(candidate("searched", 0.5));
}

TEST(Planner, TellsASolverTheTimeToBeatUnlessEveryCandidateIsWanted) {
  constexpr Solver lazy = make_solver<CopyProblem, offer_if_needed>("lazy", Place::cpu);
  EXPECT_EQ(plan_with({&sizes, &lazy})->solver, "sizes");
  EXPECT_EQ(plan_with({&sizes, &lazy}, 100)->solver, "lazy");
  EXPECT_EQ(explain(std::array{&sizes, &lazy}, {.problem = problem_of(8)}).back().offer.candidates.size(),
            1U);
}

TEST(Planner, ForcesASolverAndAVariantAtTheRootOnly) {
  const std::array solvers{&reserve, &sizes};
  EXPECT_EQ(solver_names(*decide(solvers, {.problem = problem_of(8), .solver = "halving"}).plan),
            "halving+sizes");
  EXPECT_EQ(decide(solvers, {.problem = problem_of(8), .solver = "sizes", .variant = "small"}).plan->variant,
            "small");
  EXPECT_EQ(
      status_of([&] { decide(solvers, {.problem = problem_of(8), .solver = "sizes", .variant = "x"}); }),
      Status::unsupported);
}

TEST(Planner, MeasuresAndThenFollowsWisdomWhileItIsOnOffer) {
  const test::ScopedVariable folder("TILEFLY_CACHE_DIR", test::scratch_folder());
  forget_wisdom();
  const CopyProblem problem = problem_of(1 << 21);
  const auto chosen = [&](Effort effort, int threads = 1) {
    const Decision decision = decide(std::array{&misjudged},
                                     {.problem = problem, .target = {.threads = threads}, .effort = effort});
    return format("{}, {}", decision.plan->variant, decision.basis);
  };
  EXPECT_EQ(chosen(Effort::estimate), "slow, estimated");
  EXPECT_EQ(chosen(Effort::measure), "quick, measured");
  EXPECT_EQ(chosen(Effort::estimate), "quick, from wisdom");
  EXPECT_EQ(chosen(Effort::estimate, 2), "slow, estimated");
  remember(problem, {}, {.solver = "misjudged", .variant = "gone"});
  EXPECT_EQ(chosen(Effort::estimate), "slow, estimated");
  EXPECT_EQ(chosen(Effort::measure), "quick, measured");
}

/// A search that keeps its best, and whatever is wanted.
Offer offer_pruned(const CopyProblem&, const Target& target, Planner&) {
  Offer offer = offer_one(candidate("best", 1));
  if (!target.wanted_variant.empty()) offer.candidates.push_back(candidate(target.wanted_variant.c_str(), 2));
  return offer;
}

TEST(Planner, WantsTheVariantOfAScriptOrElseOfWisdomFromItsSolverAlone) {
  static constexpr Solver named = make_solver<CopyProblem, offer_pruned>("named", Place::gpu);
  static constexpr Solver other = make_solver<CopyProblem, offer_pruned>("other", Place::gpu);
  const std::array solvers{&other, &named};
  const test::ScopedVariable folder("TILEFLY_CACHE_DIR", test::scratch_folder());
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90));
  Request request{.problem = problem_of(8), .target = {.place = Place::gpu, .device = &device}};
  remember(request.problem, request.target, {.solver = "named", .variant = "measured"});
  EXPECT_EQ(decide(solvers, request).plan->variant, "measured");
  EXPECT_EQ(explain(solvers, request).front().offer.candidates.size(), 1U);

  request.script = {{.problem = to_text(request.problem), .solver = "named", .variant = "recorded"}};
  EXPECT_EQ(decide(solvers, request).plan->variant, "recorded");
  forget_wisdom();
}

/// Halves any length but 4, for which the quicker of two ways compiles.
Offer offer_kernels(const CopyProblem& problem, const Target& target, Planner& planner) {
  if (element_count(problem.axes) != 4) return offer_halving(problem, target, planner);
  Candidate compiled = candidate("compiled", 1);
  compiled.compiles = true;
  return {.candidates = {compiled, candidate("ready", 3)}};
}

TEST(Planner, CanLeaveOutWhatCompilesInEveryStep) {
  static constexpr Solver kernels = make_solver<CopyProblem, offer_kernels>("kernels", Place::cpu);
  const auto step_for = [](bool may_compile) {
    return decide(std::array{&kernels}, {.problem = problem_of(8), .may_compile = may_compile})
        .plan->children.at(0);
  };
  EXPECT_EQ(step_for(true)->variant, "compiled");
  EXPECT_EQ(step_for(false)->variant, "ready");
}

TEST(Planner, GivesTheEstimateOfWhatItCouldBuild) {
  EXPECT_EQ(decide(std::array{&broken, &sizes}, {.problem = problem_of(8)}).seconds, 1);
}

TEST(Measuring, SuppliesAllThatEitherFunctionReachesOfAnArray) {
  constexpr std::int64_t far = 1 << 22;
  FftProblem problem{.axes = {{.length = 8, .in_stride = 1, .out_stride = 1}}};
  problem.operands[0].function = share({.arrays = {{.word = 0, .extent = {.begin = -far, .end = 8}}}});
  problem.operands[1].function = share({.arrays = {{.word = 0, .extent = {.begin = 0, .end = far}}}});
  const auto read_all = [](const tilefly::Run& run) {
    const auto* const array = std::bit_cast<const unsigned char*>(run.bindings->words[0]);
    for (std::int64_t offset = -far; offset < far; offset += 4096) ASSERT_EQ(array[offset], 0);
  };
  const std::array plans{std::make_shared<const Plan>(Plan{.run = read_all})};
  EXPECT_EQ(fastest_of(plans, problem, {}), 0U);
}

std::string line(const std::string& problem, const std::string& variant = "a | b") {
  return WisdomBook::line_for("machine", problem, {.solver = "solver", .variant = variant});
}

TEST(WisdomBook, ReadsTheDocumentedLine) {
  std::ostringstream page;
  page << std::ifstream(test::variable("test_source_dir") + "/docs/wisdom.md").rdbuf();
  WisdomBook book;
  book.read(page.str());
  EXPECT_EQ(book.find("cpu threads=2 accuracy=full", "fft c64 2x64 axes=1").value().solver, "cpu-fft");
}

TEST(WisdomBook, LosesOnlyTheLineThatIsDamaged) {
  const std::string victim = line("second");
  for (std::size_t index = 0; index < victim.size(); ++index) {
    std::string changed = victim;
    changed[index] ^= 1;
    for (const std::string& damaged : {changed, victim.substr(0, index), victim.substr(index + 1)}) {
      WisdomBook book;
      book.read(format("{}\n{}\n{}", line("first"), damaged, line("third", "")));
      ASSERT_EQ(book.text(), format("{}\n{}\n", line("first"), line("third", "")));
    }
  }
}

TEST(WisdomBook, SurvivesEditorsAndKeepsTheLaterLine) {
  WisdomBook book;
  const auto tally =
      book.read(format("\xEF\xBB\xBF{}\r\n\r\n# note\r\n  {} \t\r\n", line("p", "old"), line("p")));
  EXPECT_EQ(tally.taken, 2U);
  EXPECT_EQ(tally.passed_over, 0U);
  EXPECT_EQ(book.find("machine", "p").value().variant, "a | b");
  EXPECT_FALSE(book.find("another machine", "p"));
}

TEST(WisdomBook, DropsTheOldestBeyondItsCap) {
  WisdomBook book;
  for (int index = 0; index < 100; ++index) book.read(line(std::to_string(index), std::string(100000, 'x')));
  EXPECT_LE(book.text().size(), max_wisdom_bytes);
  EXPECT_FALSE(book.find("machine", "0"));
  EXPECT_TRUE(book.find("machine", "60"));
}

}  // namespace
}  // namespace tilefly
