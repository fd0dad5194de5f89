// An offered shape as the planner and the report see it.
#pragma once

#include <optional>
#include <string>

#include "compat/cuda/offer.hpp"
#include "kernels/graph/bindings.cuh"
#include "planner/solver.hpp"

namespace tilefly::compat::cuda {

/// Canonical.
Problem problem_of(const TransformShape& shape);
Problem problem_of(const ProductShape& shape);

/// What a product's epilogue reads, if it has one.
kernels::Bindings bindings_for(const OfferedProduct& call);

/// The estimate for the program's own call. Nothing where the model has none.
std::optional<double> vendor_seconds(const TransformShape& shape, const Target& target);
std::optional<double> vendor_seconds(const ProductShape& shape, const Target& target);

std::size_t hash_of(const TransformShape& shape);
std::size_t hash_of(const ProductShape& shape);

double operations_of(const TransformShape& shape);

/// Problem text without the strides, and with a word for each part of an epilogue.
std::string text_of(const TransformShape& shape);
std::string text_of(const ProductShape& shape);

}  // namespace tilefly::compat::cuda
