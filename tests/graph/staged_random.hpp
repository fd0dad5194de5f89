// Seeded graphs with a long axis, on strided host arrays.
#pragma once

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "graph/staged_graphs.hpp"

namespace tilefly::graph::staged {

/// Mostly of nodes that move elements, which are those that a cut can get wrong.
class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : random_(seed) {}

  Graph make() {
    Shape shape(static_cast<std::size_t>(between(1, 3)));
    for (std::int64_t& length : shape) length = between(1, 6);
    shape[index_below(shape.size())] = between(8, 40);
    made_ = {input(DType::f64, shape)};
    for (std::int64_t steps = between(1, 7); steps > 0;) {
      try {
        const NodeId node = step(between(0, 3) == 0 ? any_node() : made_.back());
        if (f_[node].shape.empty() || is_empty(f_[node]) || element_count(f_[node].shape) > 4000) continue;
        made_.push_back(node);
        --steps;
      } catch (const Error& error) {
        if (error.status() != Status::invalid) throw;
      }
    }
    std::vector<Output> outputs{{made_.back()}};
    while (between(0, 2) == 0) outputs.push_back({any_node()});
    for (Output& output : outputs) output.strides = strides_for(f_[output.node].shape, false);
    return f_.strided_graph(outputs);
  }

 private:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }
  std::size_t index_below(std::size_t limit) { return random_() % limit; }
  NodeId any_node() { return made_[index_below(made_.size())]; }

  std::vector<std::int64_t> permutation(std::size_t rank) {
    std::vector<std::int64_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    return order;
  }

  Strides strides_for(const Shape& shape, bool may_repeat) {
    Strides strides(shape.size());
    std::int64_t stride = between(1, 2);
    for (const std::int64_t axis : permutation(shape.size())) {
      const std::int64_t length = shape[static_cast<std::size_t>(axis)];
      if (length == 1 || (may_repeat && between(0, 9) == 0)) continue;
      strides[static_cast<std::size_t>(axis)] = between(0, 3) == 0 ? -stride : stride;
      stride = stride * length + between(0, 1);
    }
    return strides;
  }

  NodeId input(DType type, const Shape& shape) {
    return f_.strided_input(type, shape, strides_for(shape, true));
  }

  Shape with_ones(Shape shape) {
    for (std::int64_t& length : shape) length = between(0, 2) == 0 ? 1 : length;
    return shape;
  }

  NodeId shift(NodeId x, const Shape& shape, std::int64_t most_growth) {
    std::vector<std::int64_t> parameters{between(0, 3)};
    for (const std::int64_t length : shape) {
      const bool moves = between(0, 1) == 0;
      parameters.insert(parameters.end(), {moves ? between(-4, 4) : 0,
                                           length + (moves ? between(-most_growth, most_growth) : 0)});
    }
    if (parameters.front() != TILEFLY_EDGE_CONSTANT) return f_(TILEFLY_OP_SHIFT, {x}, parameters);
    return f_(TILEFLY_OP_SHIFT, {x, input(DType::f64, {})}, parameters);
  }

  NodeId reshape(NodeId x, Shape shape, std::size_t axis) {
    const auto at = shape.begin() + static_cast<std::ptrdiff_t>(axis);
    if (axis + 1 < shape.size() && between(0, 1) == 0) {
      at[1] *= at[0];
      shape.erase(at);
    } else {
      *at = between(1, 4);
      shape.insert(at + between(0, 1), -1);
    }
    return f_(TILEFLY_OP_RESHAPE, {x}, shape);
  }

  NodeId step(NodeId x) {
    Shape shape = f_[x].shape;
    const std::size_t at = index_below(shape.size());
    const auto axis = static_cast<std::int64_t>(at);
    const std::int64_t length = shape[at];
    const auto slice = [&](std::int64_t start, std::int64_t stop, std::int64_t step) {
      return f_(TILEFLY_OP_SLICE, {x}, {axis, start, stop, step});
    };
    switch (between(0, 17)) {
      case 0: return f_(TILEFLY_OP_SUBTRACT, {x, any_node()});
      case 1: return f_.times(x, f_(TILEFLY_OP_CAST, {input(DType::f32, with_ones(shape))}, {TILEFLY_F64}));
      case 2: return f_(TILEFLY_OP_ADD, {x, f_(TILEFLY_OP_INDEX, {}, {TILEFLY_F64, shape.back()})});
      case 3: return slice(between(0, 3), length - between(0, 3), between(1, 3));
      case 4: return slice(length - between(0, 3), INT64_MIN, -between(1, 3));
      case 5: {
        const std::int64_t lag = between(1, 20);
        return f_(TILEFLY_OP_SUBTRACT, {slice(lag, length, 1), slice(0, length - lag, 1)});
      }
      case 6: return f_(TILEFLY_OP_TRANSPOSE, {x}, permutation(shape.size()));
      case 7: return reshape(x, shape, at);
      case 8: return shift(x, shape, 4);
      case 9: return f_(TILEFLY_OP_ADD, {x, shift(x, shape, 0)});
      case 10:
        return f_(TILEFLY_OP_GATHER, {x, input(DType::i32, Shape(index_below(3), between(1, 9)))}, {axis});
      case 11: {
        const NodeId indices = input(DType::i64, Shape(index_below(3), between(1, 4)));
        const Shape picked = f_[f_(TILEFLY_OP_GATHER, {x, indices}, {axis})].shape;
        return f_(TILEFLY_OP_SCATTER, {x, indices, input(DType::f64, picked)}, {axis, TILEFLY_COMBINE_SUM});
      }
      case 12: return f_(TILEFLY_OP_REDUCE, {x}, {between(1, 7), TILEFLY_COMBINE_SUM});
      case 13:
        return f_(TILEFLY_OP_REDUCE_SEGMENTS, {x, input(DType::i32, {between(2, 5)})},
                  {axis, TILEFLY_COMBINE_SUM});
      case 14: return f_(TILEFLY_OP_INCLUSIVE_SCAN, {x}, {axis, TILEFLY_COMBINE_SUM});
      case 15: return f_(TILEFLY_OP_REAL, {f_(TILEFLY_OP_RFFT, {x}, {1 << at, TILEFLY_NORM_ORTHO})});
      case 16:
        shape = with_ones(shape);
        shape[at] = between(1, 6);
        return f_(between(0, 1) == 0 ? TILEFLY_OP_CONVOLVE : TILEFLY_OP_CORRELATE,
                  {x, input(DType::f64, shape)}, {1 << at, between(0, 3)});
      default: return f_(TILEFLY_OP_MATMUL, {x, input(DType::f64, {shape.back(), between(1, 12)})});
    }
  }

  std::mt19937 random_;
  Formula f_;
  std::vector<NodeId> made_;
};

}  // namespace tilefly::graph::staged
