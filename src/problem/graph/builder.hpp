// A graph while it is being built. The builder checks each of tilefly/graph.h's operations, and makes nodes
// of it in the normal form that graph.hpp states.
#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "problem/graph/graph.hpp"

namespace tilefly::graph {

/// With the casts and broadcasts that the builder adds.
inline constexpr std::size_t max_nodes = 20000;

/// The values that a gather, a scatter or a segmented reduction allows its indices or offsets.
struct IndexRange {
  NodeId indices = 0;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::string user{};  ///< The operation and its operands, in words.
};

struct Extract {
  Graph graph;
  std::vector<NodeId> origins;  ///< The builder's number for each of the graph's nodes.
};

/// Unlike a Graph's, its nodes may be empty or unused. No node that is not empty has an empty operand.
class Builder {
 public:
  // These three throw invalid and change nothing, or give the node, which may be an earlier one.

  /// It fills in the input's number.
  NodeId input(Input input, DType type, const Shape& shape, bool is_conjugated = false);
  NodeId constant(DType type, const void* value);
  /// A TILEFLY_OP_* on existing nodes.
  NodeId apply(std::int32_t operation, std::span<const NodeId> operands,
               std::span<const std::int64_t> parameters);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_.at(id); }

  /// Such as `input 0 "signal" (f32[4x8])` or `fft (c64[4x8])`.
  [[nodiscard]] std::string describe(NodeId id) const;

  /// What these outputs need. None of them is empty.
  [[nodiscard]] Extract extract(std::vector<Output> outputs) const;

  /// Of the nodes that these outputs need, by node.
  [[nodiscard]] std::map<NodeId, IndexRange> index_ranges(const std::vector<Output>& outputs) const;

  /// A copy for nodes that Tilefly adds to a user's, which max_nodes does not count.
  [[nodiscard]] Builder without_limit() const;

  // For the rules in builder_rules.hpp.

  /// Checks only the node's size. Gives an equal earlier node, if there is one.
  NodeId add(Node node);
  void note_range(NodeId user, const IndexRange& range) { ranges_.try_emplace(user, range); }

 private:
  template <class Work>
  NodeId all_or_nothing(const Work& work);

  [[nodiscard]] std::vector<bool> needed_by(const std::vector<Output>& outputs, bool with_indices) const;

  std::vector<Node> nodes_;
  std::unordered_map<std::string, NodeId> by_meaning_;
  std::map<NodeId, IndexRange> ranges_;
  std::size_t input_count_ = 0;
  bool is_limited_ = true;
};

/// A node's dtype from a caller's number, which `name` names. Throws unless expressions have it.
DType node_type(std::string_view name, std::int64_t dtype);

inline bool is_empty(const Node& node) { return element_count(node.shape) == 0; }

}  // namespace tilefly::graph
