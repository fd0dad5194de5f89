#include "solvers/gemm/cublas_tables.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "kernels/gemm/pointer_arrays.cuh"
#include "problem/layout.hpp"

namespace tilefly {
namespace {

/// cuBLAS cannot see a table's addresses, and takes them to allow accesses of up to 16 bytes. Its manual asks
/// for that as far as k elements keep it. Its kernels also go by the leading dimension.
unsigned alignment_for(const GemmProblem& problem, std::int64_t leading, DType type) {
  constexpr std::int64_t widest_access = 16;
  return static_cast<unsigned>(std::max(std::gcd(widest_access, in_bytes(problem.k, problem.input_type)),
                                        std::gcd(widest_access, in_bytes(leading, type))));
}

/// All but the addresses.
kernels::PointerArrayArguments arguments_for(const BlasProduct& product) {
  GemmProblem problem = product.problem;
  for (BatchAxis& axis : problem.batch) {
    if (!problem.a.is_table) axis.a_stride = in_bytes(axis.a_stride, problem.input_type);
    if (!problem.b.is_table) axis.b_stride = in_bytes(axis.b_stride, problem.input_type);
    if (!problem.c.is_table) axis.c_stride = in_bytes(axis.c_stride, problem.output_type);
  }
  return {.whole = batch_arguments(problem),
          .a_alignment = alignment_for(problem, product.shape.a.leading, problem.input_type),
          .b_alignment = alignment_for(problem, product.shape.b.leading, problem.input_type),
          .c_alignment = alignment_for(problem, product.shape.c_leading, problem.output_type),
          .pointers = nullptr,
          .is_misaligned = nullptr,
          .scratch = nullptr};
}

/// The three tables, and then the flags.
std::size_t list_bytes(const GemmProblem& problem) {
  const auto members = static_cast<std::size_t>(batch_count(problem));
  return round_up(checked_multiply(members, 3 * sizeof(void*) + sizeof(unsigned)), workspace_alignment);
}

}  // namespace

GemmProblem with_dense_tables(GemmProblem problem) {
  problem.a.is_table = problem.b.is_table = problem.c.is_table = true;
  problem.batch = {{.length = batch_count(problem), .a_stride = 1, .b_stride = 1, .c_stride = 1}};
  return problem;
}

bool has_aligned_strides(const BlasProduct& product) {
  const GemmProblem& problem = product.problem;
  const kernels::PointerArrayArguments arguments = arguments_for(product);
  return std::ranges::all_of(arguments.whole.batch, [&](const kernels::Batch& axis) {
    return (problem.a.is_table || axis.a_stride % arguments.a_alignment == 0) &&
           (problem.b.is_table || axis.b_stride % arguments.b_alignment == 0) &&
           (problem.c.is_table || axis.c_stride % arguments.c_alignment == 0);
  });
}

std::size_t table_workspace_bytes(const BlasProduct& product) {
  GemmProblem member = product.problem;
  member.a.is_table = member.b.is_table = member.c.is_table = false;
  member.batch.clear();
  std::size_t scratch_bytes = 0;
  for (const Layout& layout : layouts_of(member))
    scratch_bytes = std::max(scratch_bytes, extent_of(layout).bytes());
  return list_bytes(product.problem) + round_up(scratch_bytes, workspace_alignment);
}

ProductLaunch through_dense_tables(const gpu::Device& device, const BlasProduct& product,
                                   ProductLaunch multiply) {
  return [multiply = std::move(multiply),
          lister = gpu::built_in_kernel(device, "pointer_arrays", "write_pointer_arrays",
                                        {.threads = kernels::pointer_array_threads}),
          plainly = plain_tiles_launch(device, product.problem), fixed = arguments_for(product),
          batch = batch_arguments(product.problem), scratch_offset = list_bytes(product.problem),
          own_bytes = table_workspace_bytes(product)](const kernels::Product& first, const Run& run) {
    const std::int64_t members = batch.members;
    kernels::PointerArrayArguments lists = fixed;
    lists.whole.product = first;
    lists.pointers = reinterpret_cast<const void**>(run.workspace);
    lists.is_misaligned = reinterpret_cast<unsigned*>(lists.pointers + 3 * members);
    lists.scratch = run.workspace + scratch_offset;
    lister.launch(divide_up(members, kernels::pointer_array_threads), lists, run.stream);

    kernels::Product listed = first;
    listed.a.data = lists.pointers;
    listed.b.data = lists.pointers + members;
    listed.c = lists.pointers + 2 * members;
    listed.tables = {.a = true, .b = true, .c = true};
    Run inner = run;
    inner.workspace += own_bytes;
    multiply(listed, inner);

    kernels::PlainArguments rest = batch;
    rest.product = first;
    rest.selection = {.flags = lists.is_misaligned,
                      .shift = kernels::whole_member_shift,
                      .column_stride = 0,
                      .member_stride = 1};
    plainly(rest, run);
  };
}

}  // namespace tilefly
