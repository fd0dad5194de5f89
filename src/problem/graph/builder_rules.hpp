// A rule for each kind of operation, and what the rules share. A rule says only what is wrong: the builder
// puts the operation and its operands before that, and takes back any nodes that the rule has made.
#pragma once

#include "base/error.hpp"
#include "problem/graph/builder.hpp"

namespace tilefly::graph {

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  fail(Status::invalid, pattern, arguments...);
}

struct Call {
  Builder* builder;
  std::int32_t code;
  std::string_view name;
  std::span<const NodeId> operands;
  std::span<const std::int64_t> parameters;

  [[nodiscard]] std::string describe() const;

  /// `form` lists them as tilefly/graph.h does.
  void expect(std::size_t operand_count, std::size_t parameter_count, std::string_view form) const;

  // Of an operand. The shape is a copy, because nodes move when others are added.
  [[nodiscard]] DType type(std::size_t operand = 0) const { return (*builder)[operands[operand]].type; }
  [[nodiscard]] Shape shape(std::size_t operand = 0) const { return (*builder)[operands[operand]].shape; }
  /// Of the first operand, and 0 if there is none.
  [[nodiscard]] std::size_t rank() const { return operands.empty() ? 0 : shape().size(); }

  // A parameter as an axis of the first operand, and as a set of axes, which is not yet resolved.
  [[nodiscard]] std::size_t axis(std::size_t parameter) const;
  [[nodiscard]] std::uint32_t axes(std::size_t parameter) const;

  // Each of these gives the node itself if that is already so.
  [[nodiscard]] NodeId cast(NodeId id, DType type) const;
  [[nodiscard]] NodeId broadcast(NodeId id, const Shape& shape) const;
  [[nodiscard]] NodeId reshape(NodeId id, const Shape& shape) const;

  /// A cast that the user need not write. `role` names the node.
  [[nodiscard]] NodeId widen(NodeId id, DType type, std::string_view role) const;

  /// An array of the value that `combine` gives for no values at all.
  [[nodiscard]] NodeId identity(Combine combine, DType type, const Shape& shape) const;
  [[nodiscard]] NodeId zeros(DType type, const Shape& shape) const {
    return identity(Combine::sum, type, shape);
  }
};

/// Of rank, lengths and bytes.
void check_size(DType type, const Shape& shape);

/// Throws unless the type is of one of these kinds.
void require(Kinds kinds, DType type);

/// The type that two operands are cast to.
DType common_type(DType first, DType second);

/// The shape that two broadcast to.
Shape common_shape(const Shape& first, const Shape& second);

NodeId make_elementwise(const Call& call);
NodeId make_cast(const Call& call);
NodeId make_index(const Call& call);

NodeId make_slice(const Call& call);
NodeId make_broadcast(const Call& call);
NodeId make_transpose(const Call& call);
NodeId make_reshape(const Call& call);
NodeId make_shift(const Call& call);

NodeId make_gather(const Call& call);
NodeId make_scatter(const Call& call);
NodeId make_reduce(const Call& call);
NodeId make_segments(const Call& call);
NodeId make_scan(const Call& call);

NodeId make_fft(const Call& call);
NodeId make_rfft(const Call& call);
NodeId make_irfft(const Call& call);
NodeId make_r2r(const Call& call);
NodeId make_convolution(const Call& call);
NodeId make_matmul(const Call& call);

}  // namespace tilefly::graph
