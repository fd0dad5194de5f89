// Fits the coefficients of the FFT kernel's cost model to timings from an H100. It needs no GPU itself.
//
//   bench/survey.py build/.libs/libtilefly.so --seed 2 --candidates 3 >survey.tsv
//   tilefly bench --suite bench/calibration.txt --candidates 6 >others.tsv
//   cat survey.tsv others.tsv | bench/fit_estimate
//
// The second has what the survey lacks, such as convolutions. The program prints each timing beside its new
// estimate, and then the coefficients for estimate.hpp.
#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <map>
#include <ranges>

#include "api/operations/operations.hpp"
#include "base/format.hpp"
#include "gpu/reference_gpus.hpp"
#include "problem/text_call.hpp"
#include "solvers/convolution/fused/passes.hpp"
#include "solvers/fft/pass/estimate.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly::pass {
namespace {

/// Wide enough to find the designs that an earlier model chose.
constexpr Breadth breadth{.designs = 400, .joined_tilings = 8};

/// The planner only compares, so an error that all of a problem's timings share counts for less.
constexpr double shared_error_weight = 0.3;
/// Errors beyond this, in natural logarithms, count linearly: a kernel that spills is no guide.
constexpr double outlying_error = 0.08;
/// Where cuFFT is this near the floor, a poor choice loses to it, so the problem counts for more.
constexpr double close_vendor = 1.3;
constexpr double close_vendor_weight = 3;
/// Holds a coefficient in place where the timings say nothing of it.
constexpr double inertia = 1e-4;

struct Timing {
  std::string variant;
  std::vector<Design> launches;
  double seconds;
  double weight;
};

using Timings = std::map<std::string, std::vector<Timing>>;  ///< By problem.
using Designs = std::map<std::string, Design>;               ///< By description.

struct Coefficient {
  std::string_view name;
  double Coefficients::* member;
};

#define TILEFLY_COEFFICIENT(name, value) Coefficient{#name, &Coefficients::name},
constexpr std::array coefficients{TILEFLY_COEFFICIENTS(TILEFLY_COEFFICIENT)};

std::vector<std::string> pieces(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto& part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

/// Only those with joined passes, which have coefficients of their own.
Designs designs_of(const ConvolutionProblem& problem) {
  Designs found;
  for (const fused::Cuts& cuts : likely_cuts(problem, fused::Extent::whole, gpu::reference_gpu(90))) {
    for (const fused::Scheme& scheme : schemes_of(cuts, output_type(problem), gpu::reference_gpu(90))) {
      const std::optional<fused::ConvolutionPasses> splits = passes_of(problem, scheme);
      if (!splits || !is_joined_convolution(splits->signal)) continue;
      for (const Design& design : through_l2_designs(splits->signal, gpu::reference_gpu(90), breadth)) {
        found.emplace("whole-array joined " + describe(design), design);
      }
    }
  }
  return found;
}

/// The key of a separate launch starts with its split's name and its number.
Designs designs_of(const FftProblem& problem) {
  Designs found;
  const auto add = [&](const std::string& prefix, const std::vector<Design>& designs) {
    for (const Design& design : designs) found.emplace(prefix + describe(design), design);
  };
  for (const PassSplit& split : one_pass_splits(problem))
    add("pass ", single_designs(split.passes.front(), gpu::reference_gpu(90), breadth));
  for (const Intermediate middle : {Intermediate::output, Intermediate::workspace}) {
    for (const PassSplit& split : joined_splits(problem, middle))
      add("through-l2 ", through_l2_designs(split, gpu::reference_gpu(90), breadth));
  }
  for (const PassSplit& split : joined_splits(problem, Intermediate::workspace, kernels::Join::cluster))
    add("cluster ", cluster_designs(split, gpu::Device(0, gpu::reference_gpu(90)), breadth));
  for (const PassSplit& split : separate_splits(problem)) {
    for (std::size_t number = 0; number < split.passes.size(); ++number) {
      add(format("{} {} ", split.name, number),
          single_designs(split.passes[number], gpu::reference_gpu(90), breadth));
    }
  }
  return found;
}

Designs designs_of(const std::string& text) {
  const Call call = parse_call(text);
  const Problem problem = api::problem_of(call).value();
  if (const auto* convolution = std::get_if<ConvolutionProblem>(&problem))
    return designs_of(canonical(*convolution));
  const auto* transform = std::get_if<FftProblem>(&problem);
  return transform != nullptr ? designs_of(canonical(*transform)) : Designs{};
}

std::vector<std::string> keys_of(const std::string& solver, const std::string& variant) {
  if (solver != "launches") return {solver + " " + variant};
  const std::vector<std::string> halves = pieces(variant, ": ");
  std::vector<std::string> keys;
  for (const std::string& launch : pieces(halves.at(1), " | ")) {
    keys.push_back(format("{} {} {}", halves.front(), keys.size(), launch));
  }
  return keys;
}

enum Column : std::uint8_t { problem = 0, ms = 2, vendor_ms = 3, floor_ms = 4, solver = 7, variant = 8 };

/// In the columns of `tilefly bench`. The survey has a family first, and "solver: variant" in one column.
std::vector<std::string> row_of(std::string_view line) {
  std::vector<std::string> row = pieces(line, "\t");
  const std::size_t colon = row.size() == variant ? row[2].find(": ") : std::string::npos;
  if (colon == std::string::npos) return row;
  return {row[1], "", row[3], row[4], row[5], "", "", row[2].substr(0, colon), row[2].substr(colon + 2)};
}

/// Passes over the rows of other solvers.
Timings read_timings() {
  Timings timings;
  std::map<std::string, Designs> designs;
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<std::string> row = row_of(line);
    if (row.size() <= variant || row[problem] == "problem" || row[ms] == "-") continue;
    if (!designs.contains(row[problem])) designs = {{row[problem], designs_of(row[problem])}};
    const Designs& known = designs.at(row[problem]);
    const std::vector<std::string> keys = keys_of(row[solver], row[variant]);
    if (!std::ranges::all_of(keys, [&](const std::string& key) { return known.contains(key); })) continue;
    const bool is_close =
        row[vendor_ms] != "-" && std::stod(row[vendor_ms]) < close_vendor * std::stod(row[floor_ms]);
    Timing timing{.variant = row[solver] + "\t" + row[variant],
                  .launches = {},
                  .seconds = std::stod(row[ms]) / 1e3,
                  .weight = is_close ? close_vendor_weight : 1};
    for (const std::string& key : keys) timing.launches.push_back(known.at(key));
    timings[row[problem]].push_back(std::move(timing));
  }
  return timings;
}

double estimate(const Timing& timing, const Coefficients& fit) {
  double seconds = 0;
  for (const Design& design : timing.launches)
    seconds += estimate_seconds(design, gpu::reference_gpu(90), fit);
  return seconds;
}

double penalty(double error) { return std::hypot(error, outlying_error) - outlying_error; }

double loss(const Timings& timings, const Coefficients& fit) {
  double sum = 0;
  for (const auto& [problem, candidates] : timings) {
    std::vector<double> errors;
    double shared = 0;
    for (const Timing& timing : candidates)
      shared += errors.emplace_back(std::log(estimate(timing, fit) / timing.seconds));
    const auto count = static_cast<double>(errors.size());
    const double weight = candidates.front().weight;
    sum += weight * shared_error_weight * penalty(shared / count);
    for (const double error : errors) sum += weight * penalty(error - shared / count) / count;
  }
  double moved = 0;
  for (const auto& [name, member] : coefficients)
    moved += std::pow(std::log(fit.*member / Coefficients{}.*member), 2);
  return sum / static_cast<double>(timings.size()) + inertia * moved;
}

/// Scales one coefficient at a time, by a step that grows while it helps, and else shrinks and turns round.
Coefficients descend(const Timings& timings) {
  constexpr int rounds = 400;
  constexpr double first_step = 0.2;
  constexpr double least_step = 1e-3;
  Coefficients fit;
  double least = loss(timings, fit);
  std::vector<double> steps(coefficients.size(), first_step);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < coefficients.size(); ++index) {
      Coefficients trial = fit;
      trial.*coefficients.at(index).member *= std::exp(steps[index]);
      const double reached = loss(timings, trial);
      steps[index] *= reached < least ? 2 : -0.6;
      if (std::abs(steps[index]) < least_step) steps[index] = std::copysign(first_step, steps[index]);
      if (reached < least) std::tie(fit, least) = std::pair(trial, reached);
    }
  }
  return fit;
}

/// The mean by which the design with the least estimate is slower than the fastest.
double regret(const Timings& timings, const Coefficients& fit) {
  double sum = 0;
  for (const auto& [problem, candidates] : timings) {
    const auto chosen =
        std::ranges::min_element(candidates, {}, [&](const Timing& one) { return estimate(one, fit); });
    sum += std::log(chosen->seconds / std::ranges::min_element(candidates, {}, &Timing::seconds)->seconds);
  }
  return std::expm1(sum / static_cast<double>(timings.size()));
}

void report(const Timings& timings, const Coefficients& fit) {
  for (const auto& [problem, candidates] : timings) {
    for (const Timing& timing : candidates) {
      std::cout << format("{}\t{:.5f}\t{:.5f}\t{}\t{} resident\n", problem, estimate(timing, fit) * 1e3,
                          timing.seconds * 1e3, timing.variant, timing.launches.front().resident_blocks);
    }
  }
  for (const auto& [name, member] : coefficients) std::cout << format("ROW({}, {:.3g})\n", name, fit.*member);
  std::cout << format("{} problems: loss {:.4f}, from {:.4f}; regret {:.1f}%, from {:.1f}%\n", timings.size(),
                      loss(timings, fit), loss(timings, {}), 100 * regret(timings, fit),
                      100 * regret(timings, {}));
}

}  // namespace
}  // namespace tilefly::pass

int main() try {
  using namespace tilefly::pass;
  const Timings timings = read_timings();
  if (timings.empty()) throw std::runtime_error("standard input has no rows with candidates");
  report(timings, descend(timings));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "fit_estimate: " << error.what() << '\n';
  return 1;
}
