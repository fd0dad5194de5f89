#include "planner/planner.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/call.hpp"
#include "planner/ranking.hpp"
#include "planner/wisdom.hpp"

namespace tilefly {
namespace {

using RankingPointer = std::shared_ptr<Ranking>;

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

Problem canonical_problem(const Problem& problem) {
  return std::visit([](const auto& kind) { return Problem(canonical(kind)); }, problem);
}

/// Sorts an offer's candidates, and drops those that are too large or not the variant asked for.
Offer sifted(Offer offer, const Target& target, const std::optional<std::string>& variant) {
  std::vector<Candidate>& candidates = offer.candidates;
  if (variant && !candidates.empty()) {
    std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.variant != *variant; });
    if (candidates.empty()) return decline("it has no variant \"{}\" here", *variant);
  }
  if (candidates.empty()) return offer;
  const std::size_t least = std::ranges::min(candidates, {}, &Candidate::workspace_bytes).workspace_bytes;
  if (least > target.max_workspace_bytes) {
    return decline("it needs {} bytes of workspace, and may have {}", least, target.max_workspace_bytes);
  }
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return candidate.workspace_bytes > target.max_workspace_bytes;
  });
  std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
  return offer;
}

/// A problem to rank, with all else that decides its ranking.
struct Question {
  Problem problem;
  Target target;
  std::string solver{};
  std::optional<std::string> variant{};
  Effort effort = Effort::estimate;

  bool operator==(const Question&) const = default;
};

/// One that solvers are answering.
struct OpenQuestion : Question {
  std::optional<Method> known = recall(problem, target);  ///< What wisdom names.
  double time_to_beat = std::numeric_limits<double>::infinity();
};

Choice choice_of(const Ranking& ranking, std::function<PlanPointer()> build) {
  return {.seconds = ranking.best().seconds,
          .workspace_bytes = ranking.best().workspace_bytes,
          .build = std::move(build),
          .solver = ranking.best_solver(),
          .compiles = ranking.best().compiles};
}

/// The search for one request. It keeps its rankings, since many solvers ask for the same children.
class Search final : public Planner {
 public:
  Search(Solvers solvers, const Request& request)
      : solvers_(solvers),
        script_(request.script),
        may_compile_(request.may_compile),
        root_{.problem = canonical_problem(request.problem),
              .target = request.target,
              .solver = request.solver,
              .variant = request.variant,
              .effort = request.effort} {
    if (root_.target.place != Place::staged) return;
    on_device_ = root_;
    root_.effort = Effort::estimate;
    const auto stages = [&](const Solver* solver) {
      return solver->place == Place::staged && solver->name == request.solver;
    };
    Question& unforced = std::ranges::any_of(solvers, stages) ? *on_device_ : root_;
    unforced.solver.clear();
    unforced.variant.reset();
  }

  RankingPointer rank_root() { return rank(root_); }

  std::vector<Answer> all_answers() {
    // As when measuring, no candidate is left out for being slow.
    OpenQuestion question{{.problem = root_.problem, .target = root_.target, .effort = Effort::measure}};
    path_ = {&question};
    std::vector<Answer> answers;
    ask(question, answers, [](const Solver&) { return true; });
    return answers;
  }

  /// The latest ranking of staged data's work on the device, if any.
  [[nodiscard]] const RankingPointer& device_ranking() const { return device_ranking_; }

  std::optional<Choice> choose(const Problem& problem, const Target& target,
                               std::string_view only_solver) override {
    const std::scoped_lock lock(mutex_);
    Question question{
        .problem = canonical_problem(problem), .target = target, .solver = std::string(only_solver)};
    question.target.wanted_variant.clear();
    question.target.rival_seconds = 0;
    if (closes_cycle(question)) return std::nullopt;
    const bool is_device_work = on_device_ && target.place == Place::gpu && !path_.empty() &&
                                path_.back()->target.place == Place::staged;
    if (is_device_work) {
      question.solver = on_device_->solver;
      question.variant = on_device_->variant;
      question.effort = on_device_->effort;
    }
    const RankingPointer ranking = rank(question);
    if (is_device_work) device_ranking_ = ranking;
    if (ranking->empty()) return std::nullopt;
    return choice_of(*ranking, [ranking] { return ranking->build(); });
  }

  /// The long searches are those for kernels to compile, and they decline what cannot beat this.
  [[nodiscard]] double time_to_beat() const override { return may_compile_ ? path_.back()->time_to_beat : 0; }

 private:
  bool closes_cycle(const Question& question) {
    const auto earlier = std::ranges::find_if(path_, [&](const Question* open) {
      return open->target.place == question.target.place && open->problem == question.problem;
    });
    if (earlier == path_.end()) return false;
    const auto depth = static_cast<std::size_t>(earlier - path_.begin());
    if (depth > 0) shallowest_cycle_ = std::min(shallowest_cycle_, depth);
    return true;
  }

  /// `steps` are the script's for this problem.
  template <class Filter>
  void ask(OpenQuestion& question, std::vector<Answer>& answers, const Filter& wanted,
           const Script& steps = {}) {
    const Method known = question.known.value_or(Method{});
    const bool wants_all = question.effort == Effort::measure || question.known;
    Target target = question.target;
    for (const Solver* solver : solvers_) {
      if (solver->place != question.target.place || !solver->takes(question.problem) || !wanted(*solver))
        continue;
      const auto step = std::ranges::find(steps, solver->name, &ScriptStep::solver);
      target.wanted_variant =
          step != steps.end() ? step->variant
                              : question.variant.value_or(solver->name == known.solver ? known.variant : "");
      const Solver* const outer_asker = std::exchange(asker_, solver);
      Offer offer = solver->offer(question.problem, target, *this);
      asker_ = outer_asker;
      if (!may_compile_ && std::erase_if(offer.candidates, std::mem_fn(&Candidate::compiles)) > 0)
        offer.reason = "it would compile a kernel";
      answers.push_back(
          {.solver = solver, .offer = sifted(std::move(offer), question.target, question.variant)});
      const std::vector<Candidate>& offered = answers.back().offer.candidates;
      if (!wants_all && !offered.empty())
        question.time_to_beat = std::min(question.time_to_beat, offered.front().seconds);
    }
  }

  /// A problem that the script lacks belongs to a variant that was not chosen. Only the solver that asks may
  /// answer it, since one that calls itself can pass through problems that leave no step.
  std::vector<Answer> scripted_answers_to(OpenQuestion& question) {
    Script steps = script_;
    std::erase_if(steps,
                  [text = to_text(question.problem)](const auto& step) { return step.problem != text; });
    std::vector<Answer> answers;
    const auto may_answer = [&](const Solver& solver) {
      if (!question.solver.empty() && solver.name != question.solver) return false;
      return steps.empty() ? &solver == asker_
                           : std::ranges::count(steps, solver.name, &ScriptStep::solver) > 0;
    };
    ask(question, answers, may_answer, steps);
    if (steps.empty()) return answers;
    for (Answer& answer : answers) {
      const auto is_unscripted = [&](const Candidate& candidate) {
        return std::ranges::none_of(steps, [&](const ScriptStep& step) {
          return step.solver == answer.solver->name && step.variant == candidate.variant;
        });
      };
      if (std::erase_if(answer.offer.candidates, is_unscripted) > 0)
        answer.offer.reason = "the variant that was recorded is not on offer";
    }
    return answers;
  }

  std::vector<Answer> answers_to(OpenQuestion& question) {
    if (!script_.empty() && question.target.place == Place::gpu) return scripted_answers_to(question);
    std::vector<Answer> answers;
    if (!question.solver.empty()) {
      ask(question, answers, [&](const Solver& solver) { return solver.name == question.solver; });
      return answers;
    }
    ask(question, answers, [](const Solver& solver) { return !solver.last_resort; });
    if (std::ranges::all_of(answers, [](const Answer& answer) { return answer.offer.candidates.empty(); })) {
      ask(question, answers, [](const Solver& solver) { return solver.last_resort; });
    }
    return answers;
  }

  RankingPointer rank(const Question& question) {
    for (const auto& [asked, ranking] : answered_) {
      if (asked == question) return ranking;
    }
    const std::size_t outer_cycle = std::exchange(shallowest_cycle_, no_limit);
    OpenQuestion open{question};
    const bool is_step = !path_.empty();
    const auto ranking =
        std::make_shared<Ranking>(question.problem, question.target, answers_within(open), is_step);
    ranking->settle(question.effort, !question.solver.empty(), open.known);
    // A ranking that left out a cycle back to an ancestor is valid only under that ancestor, so it is not
    // kept. A cycle to the root does no harm, since every question is under it.
    if (shallowest_cycle_ >= path_.size()) answered_.emplace_back(question, ranking);
    shallowest_cycle_ = std::min(shallowest_cycle_, outer_cycle);
    return ranking;
  }

  /// Keeps the question on `path_` while solvers answer it, so that cycles show.
  std::vector<Answer> answers_within(OpenQuestion& question) {
    path_.push_back(&question);
    const auto leave = [](std::vector<OpenQuestion*>* path) { path->pop_back(); };
    const std::unique_ptr<std::vector<OpenQuestion*>, decltype(leave)> step(&path_, leave);
    return answers_to(question);
  }

  Solvers solvers_;
  const Solver* asker_ = nullptr;  ///< The solver that is making its offer.
  Script script_;
  bool may_compile_;
  Question root_;
  std::optional<Question> on_device_;  ///< What the request asks of staged data's work on the device.
  RankingPointer device_ranking_;

  std::recursive_mutex mutex_;       ///< Candidates that are built in parallel may each ask for a child.
  std::vector<OpenQuestion*> path_;  ///< From the root down.
  std::size_t shallowest_cycle_ = no_limit;
  std::vector<std::pair<Question, RankingPointer>> answered_;
};

void check_solver_name(Solvers solvers, const std::string& name) {
  if (name.empty() || std::ranges::find(solvers, name, &Solver::name) != solvers.end()) return;
  fail(Status::invalid, "there is no solver \"{}\"; the names are {}", name,
       join(solvers, ' ', &Solver::name));
}

bool is_solvable_without_limit(Solvers solvers, Request request) {
  if (std::exchange(request.target.max_workspace_bytes, no_limit) == no_limit) return false;
  return !Search(solvers, request).rank_root()->empty();
}

[[noreturn]] void refuse(Solvers solvers, const Request& request, const std::string& reasons) {
  const std::string text = to_text(canonical_problem(request.problem));
  if (is_solvable_without_limit(solvers, request)) {
    fail(Status::no_memory, "{} cannot be done within max_device_bytes = {}; raise it{}", text,
         request.target.max_workspace_bytes, reasons);
  }
  if (reasons.empty() && !request.solver.empty()) {
    fail(Status::unsupported, "the solver {} is not for {} on the {}; leave the choice to the planner",
         request.solver, text, request.target.place == Place::cpu ? "CPU" : "GPU");
  }
  fail(Status::unsupported, "no solver takes {}{}", text, reasons);
}

/// For when there were candidates, but none could be built. Nothing if these fail too.
std::optional<Decision> by_last_resort(Solvers solvers, Request request) {
  for (const Solver* solver : solvers) {
    if (!solver->last_resort || solver->place != request.target.place) continue;
    request.solver = solver->name;
    try {
      return decide(solvers, request);
    } catch (const Error& error) {
      if (error.status() != Status::unsupported && error.status() != Status::no_memory) throw;
    }
  }
  return std::nullopt;
}

}  // namespace

Decision decide(Solvers solvers, const Request& request) {
  if (const std::size_t colon = request.solver.find(": "); colon != std::string::npos) {
    Request forced = request;
    forced.solver.resize(colon);
    forced.variant = request.solver.substr(colon + 2);
    return decide(solvers, forced);
  }
  check_solver_name(solvers, request.solver);
  Search search(solvers, request);
  const RankingPointer root = search.rank_root();
  const RankingPointer device = search.device_ranking();
  if (root->empty()) refuse(solvers, request, root->reasons() + (device ? device->reasons() : ""));
  try {
    PlanPointer plan = root->build();
    gpu::allow_compiling_again();
    return {.plan = std::move(plan),
            .basis = (device ? device : root)->basis(),
            .seconds = root->built_seconds()};
  } catch (const Error& error) {
    const bool has_no_plan = error.status() == Status::unsupported || error.status() == Status::no_memory;
    const std::optional<Decision> last =
        has_no_plan && request.solver.empty() ? by_last_resort(solvers, request) : std::nullopt;
    if (!last) throw;
    return {.plan = last->plan, .basis = "estimated", .seconds = last->seconds};
  }
}

std::optional<double> seconds_if_compiled(Solvers solvers, const Request& request) {
  if (!request.solver.empty() || request.effort != Effort::estimate) return std::nullopt;
  const RankingPointer root = Search(solvers, request).rank_root();
  if (root->empty() || !root->best().compiles || root->basis() != "estimated") return std::nullopt;
  return root->best().seconds;
}

std::optional<Choice> FreePlanner::choose(const Problem& problem, const Target& target,
                                          std::string_view only_solver) {
  const Request request{
      .problem = problem, .target = target, .effort = effort_, .solver = std::string(only_solver)};
  const RankingPointer ranking = Search(solvers_, request).rank_root();
  if (ranking->empty()) return std::nullopt;
  return choice_of(*ranking, [solvers = solvers_, request] { return decide(solvers, request).plan; });
}

std::vector<Answer> explain(Solvers solvers, const Request& request) {
  std::vector<Answer> answers =
      Search(solvers, {.problem = request.problem, .target = request.target}).all_answers();
  for (Answer& answer : answers) {
    for (Candidate& candidate : answer.offer.candidates) candidate.build = nullptr;
  }
  return answers;
}

}  // namespace tilefly
