#include "gemm/planning.hpp"

#include <stdexcept>
#include <string_view>

#include "api/solver_table.hpp"
#include "base/format.hpp"
#include "planner/planner.hpp"

namespace tilefly::test {

GemmProblem problem_of(const Trial& trial) {
  const auto layout = [](const Matrix& matrix, std::int64_t rows, std::int64_t columns) -> MatrixLayout {
    if (matrix.order == Order::columns) return {.row_stride = 1, .column_stride = rows};
    if (matrix.order == Order::scattered) return {.row_stride = -2, .column_stride = 2 * rows + 1};
    return {.row_stride = columns, .column_stride = 1};
  };
  return canonical(GemmProblem{.input_type = trial.type,
                               .output_type = trial.type,
                               .m = trial.m,
                               .n = trial.n,
                               .k = trial.k,
                               .a = layout(trial.a, trial.m, trial.k),
                               .b = layout(trial.b, trial.k, trial.n),
                               .c = layout(trial.c, trial.m, trial.n),
                               .batch = {{.length = trial.batch.empty() ? 1 : trial.batch.front(),
                                          .a_stride = trial.a.shared ? 0 : trial.m * trial.k,
                                          .b_stride = trial.b.shared ? 0 : trial.k * trial.n,
                                          .c_stride = trial.m * trial.n}}});
}

std::vector<std::string> variants_of(const std::string& solver, const GemmProblem& problem) {
  const gpu::Device& device = gpu::current_device();
  std::vector<const Solver*> asked;
  for (const Solver* one : solver_table()) {
    if (one->name == solver) asked.push_back(one);
  }
  std::vector<std::string> variants;
  for (const Answer& answer :
       explain(asked, {.problem = problem, .target = {.place = Place::gpu, .device = &device}})) {
    for (const Candidate& candidate : answer.offer.candidates)
      variants.push_back(format("{}: {}", solver, candidate.variant));
  }
  return variants;
}

std::string with_stream_k(const std::string& solver, const GemmProblem& problem) {
  for (const std::string& variant : variants_of(solver, problem)) {
    if (variant.ends_with("stream-k")) return variant;
  }
  throw std::runtime_error("no candidate of " + solver + " has stream-K");
}

std::string with_partial_sums(const std::string& solver, const GemmProblem& problem) {
  constexpr std::string_view words = "partial sums ";
  for (const std::string& variant : variants_of(solver, problem)) {
    const std::size_t at = variant.find(words);
    if (at != std::string::npos && std::stoi(variant.substr(at + words.size())) > 1) return variant;
  }
  throw std::runtime_error("no candidate of " + solver + " has partial sums");
}

}  // namespace tilefly::test
