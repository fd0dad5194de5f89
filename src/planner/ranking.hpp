// The ways to solve one problem, in the order in which they are to be tried.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/planner.hpp"
#include "planner/wisdom.hpp"

namespace tilefly {

class Ranking {
 public:
  /// `problem` is canonical. `answers` are in the order of the table of solvers. `is_step` says that the
  /// problem is a part of another's plan.
  Ranking(Problem problem, Target target, std::vector<Answer> answers, bool is_step = false);

  /// Puts first the candidate that wisdom names, if it is still on offer. Else, if the effort is to measure,
  /// has `build` time a shortlist. A forced solver's ranking neither reads nor leaves wisdom.
  void settle(Effort effort, bool is_forced, const std::optional<Method>& known);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const Candidate& best() const { return entries_.front().candidate; }
  [[nodiscard]] std::string_view best_solver() const { return entries_.front().solver; }
  [[nodiscard]] std::string_view basis() const { return basis_; }

  /// Why each solver declined or could not build, on a line each.
  [[nodiscard]] const std::string& reasons() const { return reasons_; }

  /// The first candidate that can be built, made only once. Throws unsupported if there is none, or no_memory
  /// if one was left out for its workspace. Safe to call from many threads.
  PlanPointer build();

  /// The estimate of the candidate that `build` has made.
  [[nodiscard]] double built_seconds() const;

 private:
  struct Entry {
    std::string_view solver;
    Candidate candidate;
    std::string failure{};
    bool is_too_large = false;
  };

  PlanPointer try_build(Entry& entry) const;
  PlanPointer build_fastest();
  [[noreturn]] void refuse() const;

  Problem problem_;
  Target target_;
  std::vector<Entry> entries_;
  std::string reasons_;
  std::string_view basis_ = "estimated";
  bool measures_ = false;
  bool is_forced_ = false;

  std::mutex mutex_;
  PlanPointer built_;
};

}  // namespace tilefly
