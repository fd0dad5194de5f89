#include "cli/harness/benchmark.hpp"

#include <algorithm>
#include <span>

#include "base/checked.hpp"
#include "base/error.hpp"
#include "cli/harness/circular_rival.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/table.hpp"
#include "cli/harness/workbench.hpp"

namespace tilefly::harness {
namespace {

/// Problems that are prepared together: enough to keep the threads busy, while their plans' tables still fit.
constexpr std::size_t wave_size = 128;

/// Little more than the least sample, since every stretch of it is a copy from the GPU.
constexpr Sampling sampling{.work = 1e6, .most_values = 2 * least_sample};

/// A candidate whose estimate is over both of these, such as a launch for each row, would take most of a run.
constexpr double hopeless_ratio = 30;
constexpr double hopeless_seconds = 0.05;

struct Contender {
  Case problem;
  bool is_vendor = false;
  std::string variant{};
  double estimated_seconds = 0;

  OwnedPlan plan{};
  std::string failure{};    ///< Why there is no plan.
  bool is_missing = false;  ///< Whether that is only for want of a library.

  Work run{};
  ErrorSum error{};
  double seconds = 0;
};

struct Contest {
  std::string text;  ///< As it was given.
  Call call;         ///< With its memory chosen, and with `scratch_input` if a vendor needs Hermitian data.
  std::vector<Contender> contenders{};
  std::vector<Expected> draws{};
};

bool is_complex_to_real(const Call& call) {
  return halved_axis(call) >= 0 && !is_complex(type_of(call.output));
}

bool has_cpu_vendor(const Call& call, const BenchSettings& settings) {
  return settings.cpu_vendor && call.options.backend == TILEFLY_BACKEND_CPU;
}

std::vector<Contender> best_candidates(const Case& placed, std::size_t most_of_each) {
  std::vector<Contender> found;
  for (const OfferReport& offer : offers_for(placed.call())) {
    if (!placed.call().solver.empty() && offer.solver != placed.call().solver) continue;
    for (const CandidateReport& candidate :
         std::span(offer.candidates).first(std::min(most_of_each, offer.candidates.size()))) {
      found.push_back({.problem = placed.with("solver", offer.solver),
                       .variant = candidate.variant,
                       .estimated_seconds = candidate.seconds});
    }
  }
  if (found.empty()) return found;
  const double best = std::ranges::min(found, {}, &Contender::estimated_seconds).estimated_seconds;
  std::erase_if(found, [&](const Contender& contender) {
    return contender.estimated_seconds > std::max(hopeless_ratio * best, hopeless_seconds);
  });
  return found;
}

Contest set_up(const Case& given, const BenchSettings& settings) {
  const Case placed = given.at_default_site();
  Contest contest{.text = given.text(), .call = placed.call(), .contenders = {{.problem = placed}}};
  if (settings.candidates > 0) contest.contenders = best_candidates(placed, settings.candidates);
  if (contest.contenders.empty())
    fail(Status::unsupported, "no solver takes '{}'; `tilefly explain` says why", given.text());
  const std::optional<Case> vendor = vendor_case(placed);
  if (vendor) contest.contenders.push_back({.problem = *vendor, .is_vendor = true});
  if ((vendor || has_cpu_vendor(contest.call, settings)) && is_complex_to_real(contest.call))
    std::get<TransformParameters>(contest.call.parameters).scratch_input = true;
  contest.draws.resize(divide_up(least_sample, element_count(contest.call.output)));
  return contest;
}

void plan(Contender& contender) {
  try {
    contender.plan = make_plan(contender.problem.call(), contender.variant);
  } catch (const Error& error) {
    contender.failure = error.what();
    contender.is_missing = error.status() == Status::unsupported;
  }
}

/// All that needs no GPU time: references first, because the largest take longer than any compilation.
void prepare(std::vector<Contest>& contests, int threads) {
  std::vector<Work> jobs;
  for (Contest& contest : contests) {
    for (int draw = 0; draw < std::ssize(contest.draws); ++draw) {
      jobs.emplace_back(
          [&contest, draw] { contest.draws[draw] = expected_output(contest.call, draw, sampling); });
    }
  }
  for (Contest& contest : contests) {
    for (Contender& contender : contest.contenders) jobs.emplace_back([&contender] { plan(contender); });
  }
  Progress progress("preparing", jobs.size());
  run_jobs(threads, jobs.size(), [&](std::size_t index) {
    jobs[index]();
    progress.advance();
  });
}

/// Each input read once and each output written once.
double floor_bytes(const Call& call) {
  double total = stored_bytes(call.output) * (call.as<ProductParameters>().beta == 0.0 ? 1 : 2);
  for (const tilefly_array& input : call.inputs) total += stored_bytes(input);
  return total;
}

class Referee {
 public:
  explicit Referee(const BenchSettings& settings) : settings_(settings) {}

  /// Leaves only the contenders that could run, with their times and errors.
  void hold(Contest& contest) {
    std::erase_if(contest.contenders, [&](const Contender& contender) { return drops_out(contender); });
    if (contest.contenders.empty()) return;
    if (copy_rate_ == 0 && runs_on_gpu(contest.call)) copy_rate_ = device_copy_rate();
    get_ready(contest);
    std::vector<Work> rivals;
    for (Contender& contender : contest.contenders) {
      measure_error(contest, contender);
      rivals.push_back(contender.run);
    }
    const std::vector<double> seconds = median_seconds(rivals, contest.call.output.memory);
    for (std::size_t index = 0; index < seconds.size(); ++index)
      contest.contenders[index].seconds = seconds[index];
    // A rival's arrays may be as large as the problem's.
    for (Contender& contender : contest.contenders) contender.run = {};
    std::ranges::sort(contest.contenders, {}, &Contender::seconds);
  }

  [[nodiscard]] std::vector<Row> rows(const Contest& contest) const {
    Row shared{{"problem", contest.text}};
    if (copy_rate_ > 0 && runs_on_gpu(contest.call))
      shared["floor_ms"] = as_milliseconds(floor_bytes(contest.call) / copy_rate_);
    const auto vendor = std::ranges::find_if(contest.contenders, &Contender::is_vendor);
    if (vendor != contest.contenders.end()) {
      shared["vendor_ms"] = as_milliseconds(vendor->seconds);
      shared["vendor_error"] = format("{:.2e}", vendor->error.relative());
    }
    std::vector<Row> rows;
    for (const Contender& contender : contest.contenders) {
      if (contender.is_vendor) continue;
      Row& row = rows.emplace_back(shared);
      row.insert({{"solver", solvers_of(*contender.plan)},
                  {"variant", contender.variant},
                  {"estimated_ms", as_milliseconds(contender.estimated_seconds)},
                  {"ms", as_milliseconds(contender.seconds)},
                  {"error", format("{:.2e}", contender.error.relative())}});
      if (vendor != contest.contenders.end())
        row["speedup"] = format("{:.2f}", vendor->seconds / contender.seconds);
    }
    return rows.empty() ? std::vector{shared} : rows;
  }

  [[nodiscard]] bool all_is_well() const { return all_is_well_; }

 private:
  static bool runs_on_gpu(const Call& call) {
    return call.options.backend != TILEFLY_BACKEND_CPU && !why_no_gpu();
  }

  void complain(const Contender& contender, std::string_view fault) {
    warn(format("'{}'{}: {}", contender.problem.text(),
                contender.variant.empty() ? "" : " [" + contender.variant + "]", fault));
    if (!contender.is_vendor) all_is_well_ = false;
  }

  bool drops_out(const Contender& contender) {
    const bool is_optional = contender.is_vendor || settings_.candidates > 0;
    if (!contender.plan && !(is_optional && contender.is_missing)) complain(contender, contender.failure);
    return !contender.plan;
  }

  void get_ready(Contest& contest) {
    std::size_t workspace_bytes = 0;
    for (const Contender& contender : contest.contenders) {
      workspace_bytes = std::max(workspace_bytes, tilefly_plan_workspace_bytes(contender.plan.get()));
    }
    arrays_.lay_out(contest.call, workspace_bytes);
    for (Contender& contender : contest.contenders) {
      const tilefly_plan& plan = *contender.plan;
      if (contender.problem.call().output.memory == contest.call.output.memory) {
        contender.run = [this, &plan] { arrays_.run(plan); };
      } else {
        staging_.lay_out(contender.problem.call(), tilefly_plan_workspace_bytes(&plan));
        contender.run = staged(contest.call, [this, &plan] { staging_.run(plan); });
      }
    }
    Work rival = has_cpu_vendor(contest.call, settings_)
                     ? settings_.cpu_vendor(contest.call, arrays_.address(0), arrays_.output())
                     : circular_rival(contest.call);
    if (rival)
      contest.contenders.push_back(
          {.problem = Case(contest.text), .is_vendor = true, .run = std::move(rival)});
  }

  /// Nothing to run if the call has no such rival.
  Work circular_rival(const Call& call) {
    std::optional<CircularRival> planned =
        runs_on_gpu(call) ? CircularRival::plan(call, "cufft") : std::nullopt;
    if (!planned) return {};
    const auto on =
        [rival = std::make_shared<const CircularRival>(std::move(*planned))](const Workbench& arrays) {
          return [rival, &arrays] { rival->run(arrays.address(0), arrays.output()); };
        };
    if (call.output.memory == TILEFLY_MEMORY_DEVICE) return on(arrays_);
    Call on_device = call;
    on_device.set_memory(TILEFLY_MEMORY_DEVICE);
    staging_.lay_out(on_device, 0);
    return staged(call, on(staging_));
  }

  [[nodiscard]] Work staged(const Call& call, Work on_device) const {
    return [this, &call, on_device = std::move(on_device)] { run_staged(call, on_device); };
  }

  /// As a program does it by hand: copy up, call, copy down.
  void run_staged(const Call& call, const Work& on_device) const {
    const std::size_t output = call.inputs.size();
    for (std::size_t operand = 0; operand < output + (call.as<ProductParameters>().beta == 0.0 ? 0 : 1);
         ++operand) {
      if (operand < output && is_fixed(call.inputs[operand])) continue;
      const std::span<std::byte> from = arrays_.bytes(operand);
      const bool is_scalar = operand < output && call.inputs[operand].rank == 0;
      transfer(staging_.bytes(operand).data(), from.data(), from.size(),
               is_scalar ? TILEFLY_MEMORY_HOST : TILEFLY_MEMORY_DEVICE);
    }
    on_device();
    const std::span<std::byte> to = arrays_.bytes(output);
    transfer(to.data(), staging_.bytes(output).data(), to.size(), TILEFLY_MEMORY_DEVICE);
  }

  void measure_error(const Contest& contest, Contender& contender) {
    long double typical_size = 0;
    for (int draw = 0; draw < std::ssize(contest.draws); ++draw) {
      const Expected& expected = contest.draws[draw];
      const long double scale = contender.is_vendor ? 1 : expected.scale;
      arrays_.fill(draw);
      contender.run();
      arrays_.compare(expected, scale, contender.error);
      typical_size = expected.typical_size * scale;
    }
    const double error = contender.error.relative(typical_size);
    if (error <= error_bound(contest.call)) return;
    complain(contender, format("the result is wrong: its error is {:.2e}", error));
  }

  const BenchSettings& settings_;
  Workbench arrays_;
  Workbench staging_;  ///< The vendor's device copies of host arrays.
  double copy_rate_ = 0;
  bool all_is_well_ = true;
};

std::vector<std::string> columns_for(const BenchSettings& settings) {
  if (settings.candidates > 0) {
    return {"problem", "estimated_ms", "ms",     "vendor_ms", "floor_ms",
            "error",   "vendor_error", "solver", "variant"};
  }
  if (settings.tab_separated)
    return {"problem", "solver", "ms", "vendor_ms", "floor_ms", "error", "vendor_error"};
  return {"problem", "ms", "vendor_ms", "speedup", "floor_ms", "error", "vendor_error", "solver"};
}

}  // namespace

std::optional<Case> vendor_case(const Case& placed) {
  const Call& call = placed.call();
  const bool is_product = call.is<ProductParameters>();
  if (!is_product && !is_fourier(call)) return std::nullopt;
  if (call.options.backend == TILEFLY_BACKEND_CPU || why_no_gpu()) return std::nullopt;
  Case bare = placed.at(Site::gpu)
                  .with("solver", is_product ? "cublas" : "cufft")
                  .with("effort", "")
                  .with("max_device_bytes", "");
  bare = is_product ? bare.with("accuracy", "full") : bare.with("scale", "").with("norm", "none");
  if (is_complex_to_real(call)) bare = bare.with("input", "scratch");
  const auto is_offered = [&](const OfferReport& offer) {
    return offer.solver == bare.call().solver && !offer.candidates.empty();
  };
  if (std::ranges::none_of(offers_for(bare.call()), is_offered)) return std::nullopt;
  return bare;
}

bool uses_gpu(const std::vector<Case>& cases) {
  return std::ranges::any_of(cases, [](const Case& problem) {
    return problem.at_default_site().call().options.backend != TILEFLY_BACKEND_CPU;
  });
}

bool benchmark(const std::vector<Case>& cases, const BenchSettings& settings) {
  const Table table(columns_for(settings), settings.tab_separated, cases);
  Referee referee(settings);
  for (std::size_t first = 0; first < cases.size(); first += wave_size) {
    std::vector<Contest> contests(std::min(wave_size, cases.size() - first));
    run_jobs(settings.threads, contests.size(),
             [&](std::size_t index) { contests[index] = set_up(cases[first + index], settings); });
    if (first == 0) print(table.head(uses_gpu(cases)));
    prepare(contests, settings.threads);
    Progress progress("timing", contests.size());
    for (Contest& contest : contests) {
      referee.hold(contest);
      std::string lines;
      for (const Row& row : referee.rows(contest)) lines += table.line(row);
      progress.advance(lines);
    }
  }
  return referee.all_is_well();
}

}  // namespace tilefly::harness
