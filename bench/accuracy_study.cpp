// The errors and times of products on the GPU beside cuBLAS's, entry by entry, on seeded inputs that strain
// them. Errors are in units of u |A| |B|. It fails if a solver of ours breaks its bound, is not exact where
// plain arithmetic is, misplaces Inf or NaN, or gives other bits on a second run.
#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <future>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/inputs.hpp"
#include "accuracy/reference.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/benchmark.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/table.hpp"
#include "problem/text_words.hpp"

namespace tilefly::accuracy {
namespace {

using harness::Case;

constexpr std::string_view usage = R"(usage: accuracy_study [OPTION VALUE]...
  --size N or MxNxK  of the products (4096)
  --types LIST       of f32, c64, f64 and c128 (all four)
  --inputs LIST      only the inputs whose names contain one of these
  --solvers LIST     to force in turn, where `default` is the planner's choice (default)
  --problems FILE    these products on normal random data, in place of the inputs; - is standard input
Lists are separated by commas.)";

constexpr std::size_t timed_runs = 3;

/// As docs/accuracy.md states them, with a rounding each for alpha and beta.
double bound_of(const tilefly_plan& plan, std::int64_t k) {
  const auto terms = static_cast<double>(k);
  const std::string solvers = harness::solvers_of(plan);
  if (solvers.find("split") != std::string::npos) return 2 + 64 + terms / 32;
  if (solvers.find("bf16x6") != std::string::npos) return 2 + 24 + terms / 16;
  return 2 + terms;
}

struct Measured {
  const tilefly_plan* plan;
  Errors errors{};
  std::array<double, timed_runs> seconds{};

  void write(harness::Row& row, const std::string& prefix) {
    std::ranges::sort(seconds);
    row[prefix + "ms"] = harness::as_milliseconds(seconds[timed_runs / 2]);
    row[prefix + "largest"] = format("{:.3f}", errors.largest);
    row[prefix + "rms"] = format("{:.4f}", errors.root_mean_square);
  }
};

class Study {
 public:
  explicit Study(std::string solvers) : solvers_(std::move(solvers)) { harness::print(table_.head(true)); }

  /// Plans a product, and makes room for it. Its alpha and beta may still change.
  void set_up(const Case& given) {
    const Case problem = given.at(harness::Site::gpu);
    const Call& call = problem.call();
    const auto is_table = [](const tilefly_array& array) {
      return (array.flags & TILEFLY_POINTER_TABLE) != 0;
    };
    if (!call.is<ProductParameters>() || !call.is_plain() || is_half(type_of(call.inputs[1])) ||
        std::ranges::any_of(call.inputs, is_table) || is_table(call.output)) {
      fail(Status::invalid, "'{}' is not a plain, strided product in f32, c64, f64 or c128", given.text());
    }
    make_plans(problem);
    std::size_t workspace_bytes = vendor_ ? tilefly_plan_workspace_bytes(vendor_.get()) : 0;
    for (const harness::OwnedPlan& plan : ours_)
      workspace_bytes = std::max(workspace_bytes, tilefly_plan_workspace_bytes(plan.get()));
    device_.lay_out(call, workspace_bytes);
    a_.lay_out(call.inputs[1]);
    b_.lay_out(call.inputs[2], true);
    for (HostArray* const array : {&old_c_, &vendor_c_, &c_, &second_c_}) array->lay_out(call.output);
    old_c_.fill(normal_input().a, 3);
    old_c_on_device_ = harness::Memory(c_on_device().size(), TILEFLY_MEMORY_DEVICE);
    old_c_.upload({old_c_on_device_.data(), old_c_on_device_.size()});
  }

  /// Prints a row for each of our plans.
  void measure(const Call& call, const Input& input) {
    if (ours_.empty()) return;
    const std::vector<ExactEntry> sample = load(call, input);
    const std::string type(name_of(type_of(call.output)));
    std::vector<Measured> all;
    if (vendor_) {
      compute(*vendor_, vendor_c_);
      all.push_back({.plan = vendor_.get(), .errors = errors_of(vendor_c_, sample, depth())});
    }
    for (const harness::OwnedPlan& plan : ours_) {
      compute(*plan, c_);
      compute(*plan, second_c_);
      all.push_back({.plan = plan.get(), .errors = errors_of(c_, sample, depth())});
      for (const std::string& fault : faults_of(all.back(), input)) {
        harness::warn(format("{}, {}, {}: {}", type, input.name, harness::solvers_of(*plan), fault));
        all_is_well_ = false;
      }
    }
    // They take turns, so that a drifting clock rate favours none.
    for (std::size_t run = 0; run < timed_runs; ++run) {
      for (Measured& measured : all)
        measured.seconds[run] =
            harness::seconds_of([&] { device_.run(*measured.plan); }, TILEFLY_MEMORY_DEVICE);
    }
    harness::Row row{{"type", type}, {"input", input.name}};
    if (vendor_) all.front().write(row, "cublas_");
    for (Measured& measured : std::span(all).last(ours_.size())) {
      row["solver"] = harness::solvers_of(*measured.plan);
      measured.write(row, "");
      harness::print(table_.line(row));
    }
  }

  [[nodiscard]] bool all_is_well() const { return all_is_well_; }

 private:
  [[nodiscard]] std::int64_t depth() const { return a_.view().shape[a_.view().rank - 1]; }
  [[nodiscard]] std::span<std::byte> c_on_device() const { return device_.bytes(most_problem_arrays - 1); }

  /// Leaves out, with a warning, what cannot run here.
  void make_plans(const Case& problem) {
    const auto plan_for = [](const Case& wanted) -> harness::OwnedPlan {
      try {
        return harness::make_plan(wanted.call());
      } catch (const Error& error) {
        if (error.status() != Status::unsupported) throw;
        harness::warn(format("skipping '{}': {}", wanted.text(), error.what()));
        return {};
      }
    };
    const std::optional<Case> vendor = harness::vendor_case(problem);
    vendor_ = vendor ? plan_for(*vendor) : nullptr;
    ours_.clear();
    for (const std::string_view solver : split(solvers_, ',')) {
      if (solver != "default") harness::require_solver(std::string(solver));
      if (auto plan = plan_for(solver == "default" ? problem : problem.with("solver", solver)))
        ours_.push_back(std::move(plan));
    }
  }

  /// Returns the exact sample. Each upload keeps only one core busy, so the next job runs beside it.
  std::vector<ExactEntry> load(const Call& call, const Input& input) {
    const Draw conjugate = [&](Place& place) { return place.part == 0 ? input.a(place) : -input.a(place); };
    a_.fill(input.a, 1);
    std::future<void> upload = std::async(std::launch::async, [&] { a_.upload(device_.bytes(1)); });
    b_.fill(input.b ? input.b : conjugate, input.b ? 2 : 1);
    upload.get();
    upload = std::async(std::launch::async, [&] { b_.upload(device_.bytes(2)); });
    std::vector<ExactEntry> sample = exact_sample(call, a_, b_, old_c_);
    upload.get();
    for (const std::size_t scalar : {0U, 3U}) {
      std::array<std::byte, 2 * sizeof(double)> stored{};
      harness::store_scalar(call, scalar, stored.data());
      const std::span<std::byte> to = device_.bytes(scalar);
      harness::transfer(to.data(), stored.data(), to.size(), call.inputs[scalar].memory);
    }
    return sample;
  }

  void compute(const tilefly_plan& plan, HostArray& result) {
    harness::transfer(c_on_device().data(), old_c_on_device_.data(), c_on_device().size(),
                      TILEFLY_MEMORY_DEVICE);
    device_.run(plan);
    result.download(c_on_device());
  }

  [[nodiscard]] std::vector<std::string> faults_of(const Measured& measured, const Input& input) const {
    std::vector<std::string> faults;
    if (harness::solvers_of(*measured.plan).find("cublas") != std::string::npos) return faults;
    const double bound = bound_of(*measured.plan, depth());
    if (measured.errors.largest > bound)
      faults.push_back(
          format("an error of {:.1f} is over the bound of {:.1f}", measured.errors.largest, bound));
    // cuBLAS's result is exact then, and vouches for the entries outside the sample.
    if (input.is_exact && (measured.errors.largest > 0 || (vendor_ && !c_.has_values_of(vendor_c_))))
      faults.emplace_back("the result is not exact");
    if (!c_.is_finite_as_product_of(a_, b_)) faults.emplace_back("Inf or NaN is misplaced");
    if (!c_.has_bits_of(second_c_)) faults.emplace_back("two runs differ");
    return faults;
  }

  std::string solvers_;
  harness::Table table_{
      {"type", "input", "solver", "ms", "cublas_ms", "largest", "rms", "cublas_largest", "cublas_rms"},
      true,
      {}};
  harness::OwnedPlan vendor_;
  std::vector<harness::OwnedPlan> ours_;
  harness::BenchArrays device_;
  harness::Memory old_c_on_device_;
  HostArray a_;
  HostArray b_;
  HostArray old_c_;
  HostArray vendor_c_;
  HostArray c_;
  HostArray second_c_;
  bool all_is_well_ = true;
};

void study_inputs(Study& study, const Case& problem, std::string_view names) {
  const Call& call = problem.call();
  study.set_up(problem);
  for (const Input& input : all_inputs(type_of(call.output), call.output.shape[0], call.output.shape[1],
                                       call.inputs[1].shape[1])) {
    const auto is_part_of_name = [&](std::string_view name) {
      return input.name.find(name) != std::string::npos;
    };
    if (!names.empty() && std::ranges::none_of(split(names, ','), is_part_of_name)) continue;
    study.measure(input.subtracts ? problem.with("alpha", "-1").with("beta", "1").call() : call, input);
  }
}

bool run(std::span<char* const> arguments) {
  std::map<std::string, std::string> options{{"--size", "4096"},
                                             {"--types", "f32,c64,f64,c128"},
                                             {"--inputs", ""},
                                             {"--solvers", "default"},
                                             {"--problems", ""}};
  for (; !arguments.empty(); arguments = arguments.subspan(2)) {
    if (arguments.size() < 2 || !options.contains(arguments[0])) fail(Status::invalid, "{}", usage);
    options[arguments[0]] = arguments[1];
  }
  Study study(options["--solvers"]);
  if (options["--problems"].empty()) {
    const std::string& size = options["--size"];
    const std::string shape = size.find('x') == std::string::npos ? format("{0}x{0}x{0}", size) : size;
    for (const std::string_view type : split(options["--types"], ','))
      study_inputs(study, Case(format("gemm {} {}", type, shape)), options["--inputs"]);
    return study.all_is_well();
  }
  Input input = normal_input();
  for (const Case& problem : harness::cases_from_file(options["--problems"], {})) {
    input.name = problem.text();
    study.set_up(problem);
    study.measure(problem.call(), input);
  }
  return study.all_is_well();
}

}  // namespace
}  // namespace tilefly::accuracy

int main(int count, char** arguments) try {
  return tilefly::accuracy::run({arguments + 1, arguments + count}) ? 0 : 1;
} catch (const std::exception& error) {
  tilefly::harness::warn(error.what());
  return 1;
}
