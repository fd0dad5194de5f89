// An operand as solvers compute on it: a dense array of its full shape and of the problem's own type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "kernels/copy/operand_shape.cuh"
#include "kernels/graph/bindings.cuh"
#include "planner/solver.hpp"
#include "problem/fused_function.hpp"

namespace tilefly {

struct DenseOperand {
  Layout layout;  ///< In the order of the array's strides. A repeated value is still there once.
  std::int64_t count = 0;
  kernels::OperandShape shape{};
  FunctionPointer function{};
  double stored_bytes = 0;

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(in_bytes(count, layout.type)); }

  /// The type in which device code counts its elements.
  [[nodiscard]] std::string_view index_type() const;

  /// One function that does all that the operand asks for, and takes the dense array's offsets.
  [[nodiscard]] FunctionPointer as_function(bool is_load) const;
};

/// The array that layouts_of puts at `index`.
DenseOperand dense_operand(const Problem& problem, std::size_t index);

Problem with_plain_operands(Problem problem);

/// The same work with no feature but functions. So a kernel that calls those takes every feature.
FftProblem with_only_functions(const FftProblem& problem);

/// The same for a kernel that takes boxes itself: only narrow storage becomes a function.
FftProblem with_storage_as_functions(FftProblem problem);

/// The places that the operand at `index` holds along `problem.axes[axis]`, with or without a box.
ValidRange range_of(const FftProblem& problem, std::size_t index, std::size_t axis);

/// Elements of the operand at `index` that are read or written, with repeats.
std::int64_t stored_count(const FftProblem& problem, std::size_t index);

/// What one trip to memory moves of both arrays as they are stored.
double stored_bytes(const FftProblem& problem);

/// What a function adds to a kernel that would otherwise move `plain_bytes` for these `count` elements.
double function_seconds(const FunctionPointer& function, std::int64_t count, double plain_bytes,
                        const gpu::Device& device);

/// The same for both ends of a transform.
double function_seconds(const FftProblem& problem, const gpu::Device& device);

/// What a kernel's text must have before its functions' sources.
inline constexpr std::string_view function_preamble =
    "#include \"kernels/copy/operand.cuh\"\nusing namespace tilefly::kernels;\n";

/// The run's bindings, with its input and its output.
kernels::Bindings bindings_of(const Run& run);

}  // namespace tilefly
