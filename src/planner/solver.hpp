// What an algorithm shows the planner, and what it may ask of it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"
#include "base/settings.hpp"
#include "gpu/device.hpp"
#include "planner/plan.hpp"
#include "problem/problem.hpp"

namespace tilefly {

enum class Place : std::uint8_t {
  cpu,     ///< Host arrays, computed on the CPU.
  gpu,     ///< Device arrays.
  staged,  ///< Host arrays, computed on a GPU.
};

/// Where and under which limits a problem is to be solved.
struct Target {
  Place place = Place::cpu;
  const gpu::Device* device = nullptr;  ///< Null for Place::cpu.
  Accuracy accuracy = Accuracy::full;
  int threads = 1;
  /// The planner drops candidates that need more. A parent takes its own share off before it asks for a
  /// child.
  std::size_t max_workspace_bytes = std::numeric_limits<std::size_t>::max();
  /// No kernel is worth compiling to save so little in a run, say because the link would hide it.
  double negligible_seconds = 0;
  /// Runs are calls one by one, and not replays of a CUDA graph, so a library's time on the host counts in
  /// full.
  bool is_one_call = false;
  /// If not 0, the caller has a way of its own to do the whole problem, in this time.
  double rival_seconds = 0;
  /// Set by the planner if wisdom or the caller names a variant. A search that keeps only its best must keep
  /// this one too, or a change of the estimates would lose what users have measured.
  std::string wanted_variant{};

  bool operator==(const Target&) const = default;
};

/// Whether Target::wanted_variant contains the text that `describe_part` gives, which is asked for only if
/// some variant is wanted.
bool is_wanted(std::string_view wanted_variant, const auto& describe_part) {
  return !wanted_variant.empty() && wanted_variant.find(describe_part()) != std::string_view::npos;
}

/// What is left for a child once its parent has taken `bytes`. Without a limit the target stays the same, so
/// that the planner can reuse its earlier ranking of the same problem.
inline Target without_workspace(Target target, std::size_t bytes) {
  if (target.max_workspace_bytes != Target{}.max_workspace_bytes)
    target.max_workspace_bytes -= std::min(bytes, target.max_workspace_bytes);
  return target;
}

constexpr std::string_view name_of(Place place) {
  if (place == Place::staged) return "staged";
  return place == Place::cpu ? "cpu" : "gpu";
}

/// One way to solve a problem. Nothing is compiled or allocated until `build` is called.
struct Candidate {
  /// Tells it from the solver's other candidates, in one readable line that wisdom stores.
  std::string variant;
  double seconds = 0;  ///< Estimated, for one run.
  std::size_t workspace_bytes = 0;
  /// If it throws unsupported (a library is missing, or refuses), the planner takes the next best.
  std::function<Plan()> build;
  bool compiles = false;           ///< `build` needs NVRTC, unless a cache has the kernel.
  std::size_t prepared_bytes = 0;  ///< What its plan keeps of a fixed filter.
  double estimate_error = 0.05;    ///< How far such estimates are typically off.
  double setback_seconds = 0;      ///< What it has wasted, if its data makes it start again the plain way.
};

/// A solver's answer: candidates, or the reason why there are none.
struct Offer {
  std::vector<Candidate> candidates;
  std::string reason{};
};

inline Offer offer_one(Candidate candidate) { return {.candidates = {std::move(candidate)}}; }

template <class... Arguments>
Offer decline(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return {.candidates = {},
          .reason = format_arguments(pattern_text(pattern), fmt::make_format_args(arguments...))};
}

/// The planner's choice for a child problem. `build` falls back to the next best as the planner would, so a
/// parent sizes its own workspace from the built child. It may be called after the offer has returned.
struct Choice {
  double seconds = 0;
  std::size_t workspace_bytes = 0;
  std::function<PlanPointer()> build;
  std::string_view solver{};  ///< Whose estimate this is.
  bool compiles = false;
};

class Planner {
 public:
  /// The cheapest way to solve `problem`, which need not be canonical. Nothing if every solver declines, or
  /// if the same problem is already being planned further up. `only_solver`, if given, names the one to ask.
  virtual std::optional<Choice> choose(const Problem& problem, const Target& target,
                                       std::string_view only_solver = {}) = 0;

  /// The best estimate of the solvers that were asked before, for the current problem. Infinite if every
  /// candidate is wanted. A long search that cannot beat it may decline, unless it is needed as a fall-back
  /// when they cannot be built.
  [[nodiscard]] virtual double time_to_beat() const { return std::numeric_limits<double>::infinity(); }

 protected:
  ~Planner() = default;
};

/// A stateless algorithm. Its file defines one with make_solver, and src/api/solver_table.cpp lists it.
struct Solver {
  std::string_view name;
  Place place;
  bool (*takes)(const Problem& problem);  ///< Whether this is its kind of problem at all.
  Offer (*offer)(const Problem& problem, const Target& target, Planner& planner);

  /// Asked only when no other solver has a candidate, which keeps its children out of most searches.
  bool last_resort = false;
};

constexpr Solver as_last_resort(Solver solver) noexcept {
  solver.last_resort = true;
  return solver;
}

/// A solver for canonical problems of one kind, from `Offer offer(const Kind&, const Target&, Planner&)`.
/// It is not asked about operands with features other than `Taken`.
template <class Kind, Offer (*OfferKind)(const Kind&, const Target&, Planner&), OperandFeatures Taken = 0>
constexpr Solver make_solver(std::string_view name, Place place) noexcept {
  return {.name = name,
          .place = place,
          .takes =
              [](const Problem& problem) {
                return std::holds_alternative<Kind>(problem) && (features_of(problem) & ~Taken) == 0;
              },
          .offer = [](const Problem& problem, const Target& target,
                      Planner& planner) { return OfferKind(std::get<Kind>(problem), target, planner); }};
}

}  // namespace tilefly
