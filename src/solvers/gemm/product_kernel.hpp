// The kernels that store a product's c, and the solvers that they make up. With a fused function or narrow
// storage on c, such a kernel is compiled with that as its epilogue.
#pragma once

#include <string>
#include <string_view>

#include "gpu/kernel.hpp"
#include "planner/solver.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly {

/// A kernel whose body is `function(arguments, epilogue)`. It may be launched early, and so must wait for its
/// predecessor.
struct ProductCode {
  // Where it is built in without an epilogue, if it is.
  std::string_view file{};
  std::string name{};

  std::string_view header{};
  std::string constants{};  ///< Definitions that `function` needs.
  std::string function;
  std::string_view arguments;  ///< The name of their type.
  int least_blocks = 1;
};

/// With the problem's epilogue, or with none.
gpu::KernelInstance instance_of(const GemmProblem& problem, const ProductCode& code, int threads);

class ProductKernel {
 public:
  ProductKernel(const gpu::Device& device, const GemmProblem& problem, const ProductCode& code,
                gpu::BlockShape shape);

  template <class Arguments>
  void launch(std::int64_t blocks, const Arguments& arguments, const Run& run) const {
    if (is_plain_) return kernel_.launch_early(blocks, arguments, run.stream);
    // The compiler may move an epilogue's read-only loads above the wait.
    kernel_.launch(blocks, kernels::WithBindings<Arguments>{arguments, bindings_of(run)}, run.stream);
  }

  [[nodiscard]] int resident_blocks() const { return kernel_.resident_blocks(); }

 private:
  bool is_plain_;
  gpu::Kernel kernel_;
};

inline bool stores_plainly(const GemmProblem& problem) { return problem.operands[2].is_plain(); }

/// For a kernel that leaves bare sums to another.
GemmProblem storing_plainly(GemmProblem problem);

/// Whether it is a product whose only operand that is not plain, if any, is a c that an epilogue can store.
bool has_at_most_epilogue(const Problem& problem);

/// Adds to each candidate what the problem's epilogue costs.
Offer with_epilogue_costs(Offer offer, const GemmProblem& problem, const gpu::Device& device);

/// A GPU solver that stores c only by ProductKernels.
template <Offer (*OfferProduct)(const GemmProblem&, const Target&, Planner&)>
constexpr Solver make_product_solver(std::string_view name) noexcept {
  return {.name = name,
          .place = Place::gpu,
          .takes = has_at_most_epilogue,
          .offer = [](const Problem& problem, const Target& target, Planner& planner) {
            const auto& product = std::get<GemmProblem>(problem);
            return with_epilogue_costs(OfferProduct(product, target, planner), product, *target.device);
          }};
}

}  // namespace tilefly
