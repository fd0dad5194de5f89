// The table of operations. Each has a type of parameters in problem/call.hpp, and a file in this folder with
// its public functions and the two functions below.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "api/boundary/arguments.hpp"
#include "problem/call.hpp"
#include "problem/problem.hpp"

namespace tilefly::api {

/// What an operation does with one of its arrays.
struct Role {
  const char* name = nullptr;  ///< As in tilefly.h.
  std::uint32_t flags = 0;     ///< Those that it may have.
  bool is_scalar = false;  ///< One value, which may be omitted, and need not lie where the other arrays do.
  bool scales_output = false;  ///< Unless this scalar is 0, the output is read too.
};

/// The inputs, and then the output.
using Roles = std::span<const Role>;

// problem_of checks that the arrays fit together, and gives nothing if the output is empty. It takes scalars
// to be on the host.

Roles roles_of(const TransformParameters& transform);
std::optional<Problem> problem_of(const Call& call, const TransformParameters& transform);

Roles roles_of(const CopyParameters& copy);
std::optional<Problem> problem_of(const Call& call, const CopyParameters& copy);

Roles roles_of(const ProductParameters& product);
std::optional<Problem> problem_of(const Call& call, const ProductParameters& product);

Roles roles_of(const ConvolutionParameters& convolution);
std::optional<Problem> problem_of(const Call& call, const ConvolutionParameters& convolution);

Roles roles_of(const ShortTimeParameters& transform);
std::optional<Problem> problem_of(const Call& call, const ShortTimeParameters& transform);

Roles roles_of(const Call& call);
std::optional<Problem> problem_of(const Call& call);

/// The operand of one of the call's arrays, with the ranges of its box along these of its axes.
Operand operand_along(const Call& call, std::size_t index, std::span<const std::size_t> axes = {});

// Places among the inputs of a product and of a convolution.
inline constexpr std::size_t alpha_index = 0;
inline constexpr std::size_t beta_index = 3;
inline constexpr std::size_t filter_index = 1;

/// Of the table that an array with TILEFLY_POINTER_TABLE stands for, in a real type as wide as a pointer.
Layout table_layout(const Call& product, std::size_t index);

/// From a public function's arrays, any of which may be null.
Call call_of(Parameters parameters, std::initializer_list<const tilefly_array*> inputs,
             const tilefly_array* output);

/// The same for a transform, where one struct may stand for both arrays, with the flags of both.
Call transform_call(const TransformParameters& transform, const tilefly_array* in, const tilefly_array* out);

/// Checks each array by itself. All that takes a call in this layer relies on it.
void check_arrays(const Call& call);

}  // namespace tilefly::api
