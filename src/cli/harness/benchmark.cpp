#include "cli/harness/benchmark.hpp"

#include <algorithm>
#include <span>

#include "base/checked.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"
#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/circular_baseline.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/operand_baseline.hpp"
#include "cli/harness/table.hpp"

namespace tilefly::harness {
namespace {

/// Problems that are prepared together: enough to keep the threads busy, while their plans' tables still fit.
constexpr std::size_t wave_size = 128;

/// Little more than the least sample, since every stretch of it is a copy from the GPU.
constexpr Sampling sampling{.work = 1e6, .most_values = 2 * least_sample};

/// A candidate whose estimate is over both of these, such as a launch for each row, would take most of a run.
constexpr double hopeless_ratio = 30;
constexpr double hopeless_seconds = 0.05;

struct Implementation {
  Case problem;
  bool is_vendor = false;
  std::string variant{};
  double estimated_seconds = 0;

  OwnedPlan plan{};
  std::optional<OperandBaseline> steps{};  ///< Round a vendor's plan, if the call has operands.
  std::string failure{};                   ///< Why there is no plan.
  bool is_missing = false;                 ///< Whether that is only for want of a library.

  Work run{};
  ErrorSum error{};
  double seconds = 0;
};

struct Comparison {
  std::string text;  ///< As it was given.
  Call call;         ///< With its memory chosen, and with `scratch_input` if a vendor needs Hermitian data.
  std::vector<Implementation> implementations{};
  std::vector<Expected> draws{};
};

bool is_complex_to_real(const Call& call) {
  return halved_axis(call) >= 0 && !is_complex(type_of(call.output));
}

bool has_cpu_vendor(const Call& call, const BenchSettings& settings) {
  return settings.cpu_vendor && call.is_plain() && call.options.backend == TILEFLY_BACKEND_CPU;
}

std::vector<Implementation> best_candidates(const Case& placed, std::size_t most_of_each) {
  std::vector<Implementation> found;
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
  const double best = std::ranges::min(found, {}, &Implementation::estimated_seconds).estimated_seconds;
  std::erase_if(found, [&](const Implementation& implementation) {
    return implementation.estimated_seconds > std::max(hopeless_ratio * best, hopeless_seconds);
  });
  return found;
}

Comparison set_up(const Case& given, const BenchSettings& settings) {
  const Case placed = given.at_default_site();
  Comparison comparison{
      .text = given.text(), .call = placed.call(), .implementations = {{.problem = placed}}};
  if (settings.candidates > 0) comparison.implementations = best_candidates(placed, settings.candidates);
  if (comparison.implementations.empty())
    fail(Status::unsupported, "no solver takes '{}'; `tilefly explain` says why", given.text());
  const std::optional<Case> vendor = vendor_case(placed);
  if (vendor) comparison.implementations.push_back({.problem = *vendor, .is_vendor = true});
  if ((vendor || has_cpu_vendor(comparison.call, settings)) && is_complex_to_real(comparison.call))
    std::get<TransformParameters>(comparison.call.parameters).scratch_input = true;
  comparison.draws.resize(
      divide_up(least_sample, element_count(comparison.call.stored_array(comparison.call.inputs.size()))));
  return comparison;
}

void plan(Implementation& implementation, const Call& call) {
  try {
    if (implementation.is_vendor && !call.is_plain()) implementation.steps.emplace(call);
    implementation.plan = make_plan(implementation.problem.call(), implementation.variant);
  } catch (const Error& error) {
    implementation.failure = error.what();
    implementation.is_missing = error.status() == Status::unsupported;
  }
}

/// All that needs no GPU time: references first, because the largest take longer than any compilation.
void prepare(std::vector<Comparison>& comparisons, int threads) {
  std::vector<Work> jobs;
  for (Comparison& comparison : comparisons) {
    for (int draw = 0; draw < std::ssize(comparison.draws); ++draw) {
      jobs.emplace_back(
          [&comparison, draw] { comparison.draws[draw] = expected_output(comparison.call, draw, sampling); });
    }
  }
  for (Comparison& comparison : comparisons) {
    for (Implementation& implementation : comparison.implementations)
      jobs.emplace_back([&] { plan(implementation, comparison.call); });
  }
  Progress progress("preparing", jobs.size());
  run_jobs(threads, jobs.size(), [&](std::size_t index) {
    jobs[index]();
    progress.advance();
  });
}

/// Each input read once and each output written once.
double floor_bytes(const Call& call) {
  const std::size_t output = call.inputs.size();
  double total = stored_bytes(call.stored_array(output)) * (call.as<ProductParameters>().beta == 0.0 ? 1 : 2);
  for (std::size_t input = 0; input < output; ++input) total += stored_bytes(call.stored_array(input));
  return total;
}

class Benchmark {
 public:
  explicit Benchmark(const BenchSettings& settings) : settings_(settings) {}

  /// Leaves only the implementations that could run, with their times and errors.
  void measure(Comparison& comparison) {
    std::erase_if(comparison.implementations,
                  [&](const Implementation& implementation) { return lacks_plan(implementation); });
    if (comparison.implementations.empty()) return;
    if (copy_rate_ == 0 && runs_on_gpu(comparison.call)) copy_rate_ = device_copy_rate();
    get_ready(comparison);
    std::vector<Work> works;
    for (Implementation& implementation : comparison.implementations) {
      measure_error(comparison, implementation);
      works.push_back(implementation.run);
    }
    const std::vector<double> seconds = settings_.time(works, comparison.call.output.memory);
    for (std::size_t index = 0; index < seconds.size(); ++index)
      comparison.implementations[index].seconds = seconds[index];
    // A baseline's arrays may be as large as the problem's.
    for (Implementation& implementation : comparison.implementations) implementation.run = {};
    std::ranges::sort(comparison.implementations, {}, &Implementation::seconds);
  }

  [[nodiscard]] std::vector<Row> rows(const Comparison& comparison) const {
    Row shared{{"problem", comparison.text}};
    if (copy_rate_ > 0 && runs_on_gpu(comparison.call))
      shared["floor_ms"] = as_milliseconds(floor_bytes(comparison.call) / copy_rate_);
    const auto vendor = std::ranges::find_if(comparison.implementations, &Implementation::is_vendor);
    if (vendor != comparison.implementations.end()) {
      shared["vendor_ms"] = as_milliseconds(vendor->seconds);
      shared["vendor_error"] = format("{:.2e}", vendor->error.relative());
    }
    std::vector<Row> rows;
    for (const Implementation& implementation : comparison.implementations) {
      if (implementation.is_vendor) continue;
      Row& row = rows.emplace_back(shared);
      row.insert({{"solver", solvers_of(*implementation.plan)},
                  {"variant", implementation.variant},
                  {"estimated_ms", as_milliseconds(implementation.estimated_seconds)},
                  {"ms", as_milliseconds(implementation.seconds)},
                  {"error", format("{:.2e}", implementation.error.relative())}});
      if (vendor != comparison.implementations.end())
        row["speedup"] = format("{:.2f}", vendor->seconds / implementation.seconds);
    }
    return rows.empty() ? std::vector{shared} : rows;
  }

  [[nodiscard]] bool all_is_well() const { return all_is_well_; }

 private:
  static bool runs_on_gpu(const Call& call) {
    return call.options.backend != TILEFLY_BACKEND_CPU && !why_no_gpu();
  }

  void report_fault(const Implementation& implementation, std::string_view fault) {
    warn(format("'{}'{}: {}", implementation.problem.text(),
                implementation.variant.empty() ? "" : " [" + implementation.variant + "]", fault));
    if (!implementation.is_vendor) all_is_well_ = false;
  }

  bool lacks_plan(const Implementation& implementation) {
    const bool is_optional = implementation.is_vendor || settings_.candidates > 0;
    if (!implementation.plan && !(is_optional && implementation.is_missing))
      report_fault(implementation, implementation.failure);
    return !implementation.plan;
  }

  void get_ready(Comparison& comparison) {
    std::size_t workspace_bytes = 0;
    for (const Implementation& implementation : comparison.implementations) {
      workspace_bytes = std::max(workspace_bytes, tilefly_plan_workspace_bytes(implementation.plan.get()));
    }
    arrays_.lay_out(comparison.call, workspace_bytes);
    for (Implementation& implementation : comparison.implementations) {
      const tilefly_plan& plan = *implementation.plan;
      if (implementation.steps) {
        dense_.lay_out(implementation.problem.call(), tilefly_plan_workspace_bytes(&plan));
        implementation.run =
            on_device(comparison.call, [this, &plan, steps = *implementation.steps](
                                           const BenchArrays& arrays) { steps.run(plan, arrays, dense_); });
      } else if (implementation.problem.call().output.memory == comparison.call.output.memory) {
        implementation.run = [this, &plan] { arrays_.run(plan); };
      } else {
        staging_.lay_out(implementation.problem.call(), tilefly_plan_workspace_bytes(&plan));
        implementation.run = staged(comparison.call, [this, &plan] { staging_.run(plan); });
      }
    }
    Work baseline = has_cpu_vendor(comparison.call, settings_)
                        ? settings_.cpu_vendor(comparison.call, arrays_.address(0), arrays_.output())
                        : circular_baseline(comparison.call);
    if (baseline)
      comparison.implementations.push_back(
          {.problem = Case(comparison.text), .is_vendor = true, .run = std::move(baseline)});
  }

  /// Nothing to run if the call has no such baseline.
  Work circular_baseline(const Call& call) {
    std::optional<CircularBaseline> planned =
        runs_on_gpu(call) ? CircularBaseline::plan(call, "cufft") : std::nullopt;
    if (!planned) return {};
    return on_device(call,
                     [baseline = std::make_shared<const CircularBaseline>(std::move(*planned))](
                         const BenchArrays& arrays) { baseline->run(arrays.address(0), arrays.output()); });
  }

  /// Runs a baseline on the call's arrays, or on copies if those are on the host.
  Work on_device(const Call& call, const std::function<void(const BenchArrays&)>& baseline) {
    if (call.output.memory == TILEFLY_MEMORY_DEVICE) return [this, baseline] { baseline(arrays_); };
    Call copies = call;
    copies.set_memory(TILEFLY_MEMORY_DEVICE);
    staging_.lay_out(copies, 0);
    return staged(call, [this, baseline] { baseline(staging_); });
  }

  [[nodiscard]] Work staged(const Call& call, Work work) const {
    return [this, &call, work = std::move(work)] { run_staged(call, work); };
  }

  /// As a program does it by hand: copy up, call, copy down.
  void run_staged(const Call& call, const Work& work) const {
    const std::size_t output = call.inputs.size();
    for (std::size_t operand = 0; operand < output + (call.as<ProductParameters>().beta == 0.0 ? 0 : 1);
         ++operand) {
      if (operand < output && is_fixed(call.inputs[operand])) continue;
      const std::span<std::byte> from = arrays_.bytes(operand);
      const bool is_scalar = operand < output && call.inputs[operand].rank == 0;
      transfer(staging_.bytes(operand).data(), from.data(), from.size(),
               is_scalar ? TILEFLY_MEMORY_HOST : TILEFLY_MEMORY_DEVICE);
    }
    work();
    const std::span<std::byte> to = arrays_.bytes(output);
    transfer(to.data(), staging_.bytes(output).data(), to.size(), TILEFLY_MEMORY_DEVICE);
  }

  void measure_error(const Comparison& comparison, Implementation& implementation) {
    long double typical_size = 0;
    for (int draw = 0; draw < std::ssize(comparison.draws); ++draw) {
      const Expected& expected = comparison.draws[draw];
      const long double scale = implementation.is_vendor ? 1 : expected.scale;
      arrays_.fill(draw);
      implementation.run();
      arrays_.compare(expected, scale, implementation.error);
      typical_size = expected.typical_size * scale;
    }
    const double error = implementation.error.relative(typical_size);
    if (error <= error_bound(comparison.call)) return;
    report_fault(implementation, format("the result is wrong: its error is {:.2e}", error));
  }

  const BenchSettings& settings_;
  BenchArrays arrays_;
  BenchArrays staging_;  ///< The vendor's device copies of host arrays.
  BenchArrays dense_;    ///< Those that the vendor transforms, if the call has operands.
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
  Case bare = (is_product ? placed : OperandBaseline::plain_case(placed))
                  .at(Site::gpu)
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
  Benchmark bench(settings);
  for (std::size_t first = 0; first < cases.size(); first += wave_size) {
    std::vector<Comparison> comparisons(std::min(wave_size, cases.size() - first));
    run_jobs(settings.threads, comparisons.size(),
             [&](std::size_t index) { comparisons[index] = set_up(cases[first + index], settings); });
    if (first == 0) print(table.head(uses_gpu(cases)));
    prepare(comparisons, settings.threads);
    Progress progress("timing", comparisons.size());
    for (Comparison& comparison : comparisons) {
      bench.measure(comparison);
      std::string lines;
      for (const Row& row : bench.rows(comparison)) lines += table.line(row);
      progress.advance(lines);
    }
  }
  return bench.all_is_well();
}

}  // namespace tilefly::harness
