// Products on the system's BLAS: as they stand, or in dense blocks where it cannot express a layout, a type
// or a size.
#include <algorithm>

#include "base/threads.hpp"
#include "machine/cpu_profile.hpp"
#include "solvers/gemm/blas_vector.hpp"
#include "solvers/gemm/cpu_blocks.hpp"
#include "solvers/gemm/system_blas.hpp"

namespace tilefly {
namespace {

/// What a call costs, however little it does. It also keeps tiny products from opening the library.
constexpr double call_seconds = machine::cpu::seconds_of_cycles(300);

/// A BLAS gives smaller products one thread, so the members of a batch of them are shared among ours.
constexpr double least_threaded_operations = 2 * 64 * 64 * 64;

/// Large enough that gathering a block takes little time beside multiplying it.
constexpr std::int64_t block_side = 1024;

Offer offer_direct(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (!has_system_blas()) return decline("the library was built without a BLAS");
  if (is_half(given.input_type)) return decline("the BLAS has no half precision");
  const auto blas = arranged_for_blas(given);
  if (!blas || !fits_system_blas(blas->shape)) {
    return decline("k is 0, or a matrix has a layout or size that the BLAS cannot express");
  }
  const DType type = given.input_type;
  const std::int64_t members = batch_count(blas->problem);
  const double operations = operations_of(type, blas->shape.m, blas->shape.n, blas->shape.k);
  const bool small = operations < least_threaded_operations;
  const int threads =
      small && operations * static_cast<double>(members) > least_threaded_operations * target.threads
          ? static_cast<int>(std::min<std::int64_t>(target.threads, members))
          : 1;
  const double each =
      call_seconds + operations / system_blas_operations_per_second(type, small ? 1 : target.threads);
  const bool on_gemv = suits_gemv(type, blas->shape);

  const auto run_members = [=, problem = blas->problem, shape = blas->shape](const Run& run) {
    const kernels::Product first = product_of(problem, run);
    parallel_for(threads, members, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      const BlasTurn turn(type, shape, threads);
      for (std::int64_t index = begin; index < end; ++index) {
        const kernels::Product product = kernels::looked_up(member_of(problem, first, index));
        // Not every BLAS leaves a and b alone when alpha is 0.
        if (has_zero_alpha(product)) {
          scale_output(problem, product);
        } else if (on_gemv) {
          multiply_on_gemv(turn, product);
        } else {
          turn.multiply({.alpha = product.alpha.value,
                         .a = product.a.data,
                         .b = product.b.data,
                         .beta = product.beta.value,
                         .c = product.c});
        }
      }
    });
  };
  return offer_one(
      {.variant = "direct", .seconds = each * static_cast<double>(members) / threads, .build = [run_members] {
         open_system_blas();
         return Plan{.run = run_members};
       }});
}

void multiply_blocks(const DenseBlocks& blocks) {
  const BlasTurn turn(blocks.type,
                      {.m = blocks.rows,
                       .n = blocks.columns,
                       .k = blocks.depth,
                       .a = {.operation = 'N', .leading = blocks.rows},
                       .b = {.operation = 'T', .leading = blocks.columns},
                       .c_leading = blocks.rows},
                      1);
  turn.multiply({.alpha = {1, 0}, .a = blocks.a, .b = blocks.b, .beta = {1, 0}, .c = blocks.sums});
}

Offer offer_repacked(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (!has_system_blas()) return decline("the library was built without a BLAS");
  const ArrangedProduct problem = arranged(given);
  Candidate candidate = blocked_candidate(
      problem,
      {.multiply = multiply_blocks,
       .side = block_side,
       .row_multiple = 1,
       .column_multiple = 1,
       .threads = 1,
       .operations_per_second = system_blas_operations_per_second(problem.input_type, target.threads)});
  candidate.seconds += call_seconds * static_cast<double>(batch_count(problem));
  candidate.build = [build = candidate.build] {
    open_system_blas();
    return build();
  };
  return offer_one(std::move(candidate));
}

}  // namespace

extern const Solver blas_solver = make_solver<GemmProblem, offer_direct>("blas", Place::cpu);
extern const Solver repacked_blas_solver =
    make_solver<GemmProblem, offer_repacked>("blas-repack", Place::cpu);

}  // namespace tilefly
