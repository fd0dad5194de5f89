// A strided copy on the GPU: sorts the axes into the groups that kernels/copy/strided_copy.cu works on.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "gpu/memory.hpp"
#include "kernels/copy/arguments.cuh"
#include "planner/solver.hpp"
#include "solvers/copy/copies.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using kernels::copy::block_elements;
using kernels::copy::CopyArguments;

/// A warp's worth of neighbours makes whole memory transactions, so a group grows until it has this many.
constexpr std::int64_t coalesced_length = 32;
constexpr int coalesced_bits = 5;
constexpr int tile_bits = std::countr_zero(unsigned{block_elements});

/// Guesses at what the index arithmetic, and the trip through shared memory, add to a plain copy's time.
constexpr double straight_slowdown = 1.05;
constexpr double transposing_slowdown = 1.2;

int bits_to_count(std::int64_t length) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length - 1)));
}

kernels::copy::CopyAxis kernel_axis(const Axis& axis) {
  // The reciprocal is rounded up by less than 1 / length at the largest quick index, so quotients are exact.
  const int shift =
      kernels::copy::quick_index_bits + std::min(bits_to_count(axis.length), kernels::copy::quick_index_bits);
  return {.length = axis.length,
          .stride = {axis.in_stride, axis.out_stride},
          .origin = {axis.in_origin, axis.out_origin},
          .reciprocal = static_cast<unsigned>(divide_up(std::int64_t{1} << shift, axis.length)),
          .shift = shift};
}

bool transposes(const Axes& axes) { return !axes.empty() && fastest_input_axis(axes) + 1 != axes.size(); }

/// Each has its fastest axis first.
struct Groups {
  Axes along_output{};
  Axes along_input{};
  Axes outer{};
};

Groups groups_of(Axes axes) {
  if (!transposes(axes)) return {.along_output = {axes.rbegin(), axes.rend()}};
  Groups groups;
  const Axis fastest = axes[fastest_input_axis(axes)];
  for (; axes.back() != fastest && element_count(groups.along_output) < coalesced_length; axes.pop_back()) {
    groups.along_output.push_back(axes.back());
  }
  std::ranges::stable_sort(axes, {}, [](const Axis& axis) { return std::abs(axis.in_stride); });
  // An axis belongs along the input only while no axis of the other group lies between it and those before.
  std::int64_t reach = std::abs(fastest.in_stride);
  for (const Axis& axis : axes) {
    const std::int64_t stride = std::abs(axis.in_stride);
    const bool joins = stride != 0 && stride <= reach && element_count(groups.along_input) < coalesced_length;
    (joins ? groups.along_input : groups.outer).push_back(axis);
    if (joins) reach = stride * axis.length;
  }
  return groups;
}

CopyArguments arguments_for(const CopyProblem& problem) {
  CopyArguments arguments{};
  int used = 0;
  const auto place = [&](const Axes& axes) {
    const int begin = used;
    for (const Axis& axis : axes) arguments.axes[used++] = kernel_axis(axis);
    return kernels::copy::Group{.length = element_count(axes), .begin = begin, .end = used};
  };
  const Groups groups = groups_of(problem.axes);
  arguments.along_output = place(groups.along_output);
  arguments.along_input = place(groups.along_input);
  arguments.outer = place(groups.outer);

  // A side that is short leaves the rest of the tile to the other.
  const int input_bits = std::max(coalesced_bits, tile_bits - bits_to_count(arguments.along_output.length));
  arguments.input_side_bits = std::min(input_bits, bits_to_count(arguments.along_input.length));
  arguments.output_side_bits = tile_bits - arguments.input_side_bits;
  arguments.input_tiles =
      static_cast<unsigned>(divide_up(arguments.along_input.length, 1 << arguments.input_side_bits));
  arguments.output_tiles =
      static_cast<unsigned>(divide_up(arguments.along_output.length, 1 << arguments.output_side_bits));
  const auto is_plain_side = [](const Axes& axes, int bits) {
    return axes.size() == 1 && axes[0].in_origin == 0 && axes[0].out_origin == 0 &&
           1 << bits <= kernels::copy::threads;
  };
  arguments.is_matrix = is_plain_side(groups.along_input, arguments.input_side_bits) &&
                        is_plain_side(groups.along_output, arguments.output_side_bits);

  arguments.real_factor = problem.scale;
  arguments.imaginary_factor = problem.conjugate ? -problem.scale : problem.scale;
  arguments.scales = !keeps_bits(problem);
  return arguments;
}

const char* variant_of(const CopyProblem& problem) {
  if (is_byte_copy(problem)) return "bytes";
  return transposes(problem.axes) ? "transposing" : "straight";
}

/// Types that are never scaled share the kernel of another of their size, which keeps every bit.
DType moved_as(DType type) {
  if (is_half(type) || type == DType::i16) return DType::f16;
  if (type == DType::i8) return DType::boolean;
  if (type == DType::i32) return DType::f32;
  return type == DType::i64 ? DType::f64 : type;
}

gpu::Kernel kernel_for(const CopyProblem& problem, const CopyArguments& arguments,
                       const gpu::Device& device) {
  const std::size_t tile_elements = block_elements + (std::size_t{1} << arguments.output_side_bits);
  const std::string name = format("copy_{}_{}", variant_of(problem), name_of(moved_as(problem.type)));
  return gpu::built_in_kernel(
      device, "strided_copy", name,
      {.threads = kernels::copy::threads,
       .shared_bytes = transposes(problem.axes) ? tile_elements * size_of(problem.type) : 0});
}

Offer offer(const CopyProblem& problem, const Target& target, Planner& /*planner*/) {
  if (problem.axes.size() > kernels::copy::max_axes) {
    return decline("{} axes are more than its {}", problem.axes.size(), kernels::copy::max_axes);
  }
  const gpu::Device* device = target.device;
  const double floor = memory_seconds(*device, 2 * static_cast<double>(bytes_of(problem)));
  return offer_one({.variant = variant_of(problem),
                    .seconds = launch_seconds +
                               floor * (transposes(problem.axes) ? transposing_slowdown : straight_slowdown),
                    .build = [problem, device] { return plan_gpu_copy(problem, *device); }});
}

}  // namespace

Plan plan_gpu_copy(const CopyProblem& problem, const gpu::Device& device) {
  if (is_byte_copy(problem)) {
    return {.run = [bytes = bytes_of(problem)](const Run& run) {
      gpu::copy_bytes(run.output(), run.input(), bytes, run.stream);
    }};
  }
  const CopyArguments fixed = arguments_for(problem);
  const std::int64_t blocks = fixed.outer.length * fixed.input_tiles * fixed.output_tiles;
  return {.run = [fixed, blocks, kernel = kernel_for(problem, fixed, device),
                  size = size_of(problem.type)](const Run& run) {
    CopyArguments arguments = fixed;
    arguments.in = run.input();
    arguments.out = run.output();
    arguments.aligned =
        (std::bit_cast<std::uintptr_t>(arguments.in) | std::bit_cast<std::uintptr_t>(arguments.out)) % size ==
        0;
    kernel.launch(blocks, arguments, run.stream);
  }};
}

extern const Solver gpu_copy_solver = make_solver<CopyProblem, offer>("copy", Place::gpu);

}  // namespace tilefly
