// Hands a product to cuBLAS as it stands.
#include "gpu/cublas.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "planner/solver.hpp"
#include "solvers/gemm/cublas_cost.hpp"
#include "solvers/gemm/cublas_tables.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

/// Batches over 65535 have failed in some releases. This one also keeps each call's matrices aligned alike.
constexpr std::int64_t most_members = 65520;

// The least is what cuBLAS's manual says it cannot do without. The usual is what it gives itself on Hopper.
// With 8 MiB it chooses other kernels even for small products, which take up to 2.7 times as long.
constexpr std::size_t least_workspace_bytes = std::size_t{16} << 10;
constexpr std::size_t usual_workspace_bytes = std::size_t{32} << 20;

/// Tensor cores round toward zero, which only a long sum's error bound has room for. `split` has the same
/// rule.
constexpr std::int64_t least_bf16x9_k = 256;

struct Calls {
  ArrangedProduct whole;
  GemmProblem looped;  ///< With the batch axes that cuBLAS is not told of.
  gpu::CublasCall call;
  std::size_t workspace_bytes;  ///< cuBLAS's own.
  std::size_t table_bytes;      ///< Of the workspace, before that.
};

gpu::CublasMath math_for(const GemmProblem& problem, const Target& target) {
  if (is_half(problem.input_type)) {
    // A partial sum that is kept in f16 can overflow, and one in bf16 has only 8 bits.
    return target.accuracy == Accuracy::fast ? gpu::CublasMath::standard : gpu::CublasMath::strict;
  }
  const bool has_tf32 = !is_double(problem.input_type) && profile_of(*target.device).tf32_gain > 0;
  return target.accuracy == Accuracy::fast && has_tf32 ? gpu::CublasMath::tf32 : gpu::CublasMath::standard;
}

bool may_emulate(const GemmProblem& problem, const Target& target) {
  return target.accuracy == Accuracy::full && problem.input_type == DType::f32 &&
         problem.k >= least_bf16x9_k && profile_of(*target.device).bf16x9_gain > 0;
}

const char* variant_of(gpu::CublasMath math) {
  if (math == gpu::CublasMath::bf16x9) return "bf16x9";
  return math == gpu::CublasMath::tf32 ? "tf32" : "default math";
}

std::size_t workspace_for(const Target& target, std::size_t table_bytes) {
  return std::min(usual_workspace_bytes, target.max_workspace_bytes - table_bytes) / workspace_alignment *
         workspace_alignment;
}

bool is_aligned(const void* address, DType type) {
  return reinterpret_cast<std::uintptr_t>(address) % size_of(type) == 0;
}

void call_cublas(const gpu::Cublas& cublas, const Calls& calls, const kernels::Product& first,
                 const Run& run) {
  gpu::CublasCall call = calls.call;
  call.alpha = {first.alpha.value.re, first.alpha.value.im};
  // Adding 0 clears the sign of a zero. cuBLAS reads c unless all of beta's bits are 0.
  call.beta = {first.beta.value.re + 0.0, first.beta.value.im + 0.0};
  const BatchAxis& batch = calls.call.batch;
  for (std::int64_t index = 0; index < batch_count(calls.looped); ++index) {
    for (std::int64_t done = 0; done < batch.length; done += most_members) {
      const kernels::Product product =
          moved(calls.looped, member_of(calls.looped, first, index), done * batch.a_stride,
                done * batch.b_stride, done * batch.c_stride);
      call.a = product.a.data;
      call.b = product.b.data;
      call.c = product.c;
      call.batch.length = std::min(most_members, batch.length - done);
      cublas.multiply(call, {run.workspace, calls.workspace_bytes}, run.stream);
    }
  }
}

Plan build(const Calls& calls, const gpu::Device& device) {
  const gpu::Cublas cublas(device, calls.call.math);
  const ProductLaunch plainly = plain_product_launch(device, calls.whole);
  ProductLaunch multiply = [=](const kernels::Product& first, const Run& run) {
    call_cublas(cublas, calls, first, run);
  };
  if (calls.call.has_tables)
    multiply = through_dense_tables(device, {calls.whole, calls.call.shape}, multiply);
  const auto run_calls = [=](const Run& run) {
    const kernels::Product first = product_of(calls.whole, run);
    // cuBLAS needs whole complex values aligned, and does not promise to leave a and b alone if alpha is 0.
    // Only the GPU can check the members of a table.
    const bool aligned = is_aligned(first.a.data, calls.call.input_type) &&
                         is_aligned(first.b.data, calls.call.input_type) &&
                         is_aligned(first.c, calls.call.output_type);
    if ((aligned || calls.call.has_tables) && !has_zero_alpha(first)) {
      multiply(first, run);
    } else {
      plainly(first, run);
    }
  };
  return {.run = run_calls, .workspace_bytes = calls.table_bytes + calls.workspace_bytes};
}

Candidate candidate_of(const Calls& calls, const Target& target) {
  const gpu::Device& device = *target.device;
  const std::int64_t count = batch_count(calls.looped) * divide_up(calls.call.batch.length, most_members);
  const double on_host =
      target.is_one_call ? static_cast<double>(count) * machine::cpu::cublas_call_seconds : 0;
  // One kernel writes the tables, and another looks for misaligned members.
  const double for_tables = calls.call.has_tables ? 2 * launch_seconds : 0;
  return {.variant = variant_of(calls.call.math),
          .seconds = for_tables + std::max(cublas_seconds(calls.whole, calls.call, count, device), on_host),
          .workspace_bytes = calls.table_bytes + calls.workspace_bytes,
          .build = [calls, &device] { return build(calls, device); }};
}

Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (given.alpha.on_device || given.beta.on_device) return decline("alpha or beta is in device memory");
  const auto blas = arranged_for_blas(given);
  if (!blas) return decline("k is 0, or a matrix has a layout that cuBLAS cannot express");
  if (given.input_type == DType::bf16 && profile_of(*target.device).tf32_gain == 0) {
    return decline("cuBLAS has no bf16 on this GPU");
  }
  const bool tables = has_tables(given);
  if (tables && !has_aligned_strides(*blas))
    return decline("beside a table of pointers, a batch stride misaligns members for cuBLAS");
  const std::size_t table_bytes = tables ? table_workspace_bytes(*blas) : 0;
  if (target.max_workspace_bytes < table_bytes + least_workspace_bytes) {
    return decline("cuBLAS needs {} bytes of workspace", table_bytes + least_workspace_bytes);
  }
  GemmProblem looped = blas->problem;
  if (tables) looped = with_dense_tables(looped);
  const BatchAxis batch = take_batch_axis(looped, [](const BatchAxis& axis) {
    return std::min({axis.a_stride, axis.b_stride, axis.c_stride}) >= 0;
  });
  Calls calls{.whole = blas->problem,
              .looped = looped,
              .call = {.input_type = given.input_type,
                       .output_type = given.output_type,
                       .math = math_for(given, target),
                       .shape = blas->shape,
                       .batch = batch,
                       .has_tables = tables},
              .workspace_bytes = workspace_for(target, table_bytes),
              .table_bytes = table_bytes};
  Offer offered = offer_one(candidate_of(calls, target));
  if (may_emulate(given, target)) {
    calls.call.math = gpu::CublasMath::bf16x9;
    offered.candidates.push_back(candidate_of(calls, target));
  }
  return offered;
}

}  // namespace

extern const Solver cublas_solver = make_solver<GemmProblem, offer>("cublas", Place::gpu);

}  // namespace tilefly
