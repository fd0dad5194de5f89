#include "solvers/gemm/product_kernel.hpp"

#include "gpu/source.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {

gpu::KernelInstance instance_of(const GemmProblem& problem, const ProductCode& code, int threads) {
  const std::string name = "tilefly_product";
  const Operand& c = problem.operands[2];
  const std::string_view type = gpu::device_type(problem.output_type);
  const auto kernel = [&](std::string_view arguments, std::string_view call) {
    return format("{}TILEFLY_KERNEL({}, {}, {}, {}) {{ {}({}); }}\n", code.constants, name, arguments,
                  threads, code.least_blocks, code.function, call);
  };
  std::string text;
  if (c.is_plain()) {
    text = "using namespace tilefly::kernels;\n" +
           kernel(code.arguments, format("arguments, NoEpilogue<{}>{{}}", type));
  } else {
    const std::string storage = format("Storage{{{}}}", static_cast<int>(c.storage));
    text = gpu::include_line("kernels/gemm/fused_store.cuh").append(function_preamble) +
           (c.function ? c.function->code() : format("using Store = PlainArray<{}, {}>;\n", type, storage)) +
           kernel(format("WithBindings<{}>", code.arguments),
                  format("arguments.own, FusedStore<Store, {}>{{arguments.bindings}}", storage));
  }
  return {.header = std::string(code.header), .text = text, .name = name};
}

ProductKernel::ProductKernel(const gpu::Device& device, const GemmProblem& problem, const ProductCode& code,
                             gpu::BlockShape shape)
    : is_plain_(stores_plainly(problem)),
      kernel_(is_plain_ && !code.file.empty()
                  ? gpu::built_in_kernel(device, code.file, code.name, shape)
                  : gpu::compiled_kernel(device, instance_of(problem, code, shape.threads), shape)) {}

GemmProblem storing_plainly(GemmProblem problem) {
  problem.operands[2] = {};
  return problem;
}

bool has_at_most_epilogue(const Problem& problem) {
  const auto* const product = std::get_if<GemmProblem>(&problem);
  if (product == nullptr) return false;
  const auto& [a, b, c] = product->operands;
  return a.is_plain() && b.is_plain() &&
         (c.is_plain() || (c.valid.empty() && !product->c.is_table && !is_half(product->input_type)));
}

Offer with_epilogue_costs(Offer offer, const GemmProblem& problem, const gpu::Device& device) {
  if (stores_plainly(problem)) return offer;
  const std::int64_t count = problem.m * problem.n * batch_count(problem);
  for (Candidate& candidate : offer.candidates) {
    candidate.compiles = true;
    candidate.seconds +=
        function_seconds(problem.operands[2].function, count, bytes_of(count, problem.output_type), device);
  }
  return offer;
}

}  // namespace tilefly
