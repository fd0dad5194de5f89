#include "problem/graph/builder.hpp"

#include <tilefly/graph.h>

#include <algorithm>
#include <cstring>

#include "problem/conventions.hpp"
#include "problem/graph/builder_rules.hpp"
#include "problem/graph/node_text.hpp"

namespace tilefly::graph {
namespace {

struct Rule {
  std::int32_t code;
  std::string_view name;
  NodeId (*make)(const Call&);
};

constexpr auto rules = std::to_array<Rule>({
    {TILEFLY_OP_CAST, "cast", make_cast},
    {TILEFLY_OP_INDEX, "index", make_index},
    {TILEFLY_OP_SLICE, "slice", make_slice},
    {TILEFLY_OP_BROADCAST, "broadcast", make_broadcast},
    {TILEFLY_OP_TRANSPOSE, "transpose", make_transpose},
    {TILEFLY_OP_RESHAPE, "reshape", make_reshape},
    {TILEFLY_OP_SHIFT, "shift", make_shift},
    {TILEFLY_OP_GATHER, "gather", make_gather},
    {TILEFLY_OP_SCATTER, "scatter", make_scatter},
    {TILEFLY_OP_REDUCE, "reduce", make_reduce},
    {TILEFLY_OP_REDUCE_SEGMENTS, "reduce_segments", make_segments},
    {TILEFLY_OP_INCLUSIVE_SCAN, "inclusive_scan", make_scan},
    {TILEFLY_OP_EXCLUSIVE_SCAN, "exclusive_scan", make_scan},
    {TILEFLY_OP_FFT, "fft", make_fft},
    {TILEFLY_OP_IFFT, "ifft", make_fft},
    {TILEFLY_OP_RFFT, "rfft", make_rfft},
    {TILEFLY_OP_IRFFT, "irfft", make_irfft},
    {TILEFLY_OP_R2R, "r2r", make_r2r},
    {TILEFLY_OP_IR2R, "ir2r", make_r2r},
    {TILEFLY_OP_CONVOLVE, "convolve", make_convolution},
    {TILEFLY_OP_CORRELATE, "correlate", make_convolution},
    {TILEFLY_OP_MATMUL, "matmul", make_matmul},
});

Rule rule_for(std::int32_t code) {
  if (const auto* rule = std::ranges::find(rules, code, &Rule::code); rule != rules.end()) return *rule;
  const auto* signature = std::ranges::find(signatures, code, &Signature::code);
  if (code == 0 || signature == signatures.end()) refuse("operation is {}; use a TILEFLY_OP_* value", code);
  return {.code = code, .name = signature->name, .make = make_elementwise};
}

std::string meaning_of(const Node& node) {
  std::string text =
      format("{} {} {}", operation_text(node), parameter_text(node), type_text(node.type, node.shape));
  for (const NodeId operand : node.operands) text += format(" {}", operand);
  return text;
}

}  // namespace

DType node_type(std::string_view name, std::int64_t dtype) {
  if (dtype >= TILEFLY_F32 && dtype <= TILEFLY_CI16 && is_narrow(static_cast<DType>(dtype))) {
    fail(Status::unsupported, "{} is {}; expressions need single or double precision", name,
         name_of(static_cast<DType>(dtype)));
  }
  if (dtype < TILEFLY_F32 || dtype > TILEFLY_BOOL) {
    refuse("{} is {}; use TILEFLY_F32, F64, C64, C128, I32, I64 or BOOL", name, dtype);
  }
  return static_cast<DType>(dtype);
}

template <class Work>
NodeId Builder::all_or_nothing(const Work& work) {
  const NodeId first = nodes_.size();
  try {
    return work();
  } catch (...) {
    if (nodes_.size() == first) throw;
    std::erase_if(by_meaning_, [first](const auto& entry) { return entry.second >= first; });
    ranges_.erase(ranges_.lower_bound(first), ranges_.end());
    nodes_.resize(first);
    throw;
  }
}

NodeId Builder::add(Node node) {
  check_size(node.type, node.shape);
  // Were equal constants merged, their values would change the generated source.
  const bool may_merge = !node.is<Input, Constant>();
  std::string meaning = may_merge ? meaning_of(node) : "";
  if (const auto earlier = by_meaning_.find(meaning); earlier != by_meaning_.end()) return earlier->second;
  if (is_limited_ && nodes_.size() == max_nodes) {
    refuse("the graph has {} nodes with its casts and broadcasts, which is the limit; split it", max_nodes);
  }
  nodes_.push_back(std::move(node));
  if (may_merge) by_meaning_.emplace(std::move(meaning), nodes_.size() - 1);
  return nodes_.size() - 1;
}

NodeId Builder::input(Input input, DType type, const Shape& shape, bool is_conjugated) {
  input.number = input_count_;
  const NodeId id = all_or_nothing([&] {
    const NodeId stored = add({.action = std::move(input), .type = type, .shape = shape});
    return is_conjugated ? apply(TILEFLY_OP_CONJUGATE, {&stored, 1}, {}) : stored;
  });
  ++input_count_;
  return id;
}

NodeId Builder::constant(DType type, const void* value) {
  Constant constant;
  std::memcpy(constant.bytes.data(), value, size_of(type));
  if (type == DType::boolean && constant.bytes[0] != std::byte{0}) constant.bytes[0] = std::byte{1};
  return add({.action = constant, .type = type});
}

NodeId Builder::apply(std::int32_t operation, std::span<const NodeId> operands,
                      std::span<const std::int64_t> parameters) {
  const Rule rule = rule_for(operation);
  const Call call{
      .builder = this, .code = operation, .name = rule.name, .operands = operands, .parameters = parameters};
  try {
    return all_or_nothing([&] { return rule.make(call); });
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", call.describe(), error.what());
  }
}

std::string Builder::describe(NodeId id) const {
  const Node& node = nodes_.at(id);
  return format("{} ({})", operation_text(node), type_text(node.type, node.shape));
}

std::vector<bool> Builder::needed_by(const std::vector<Output>& outputs, bool with_indices) const {
  std::vector<bool> needed(nodes_.size());
  for (const Output& output : outputs) needed.at(output.node) = true;
  for (NodeId id = nodes_.size(); id-- > 0;) {
    if (!needed[id]) continue;
    for (const NodeId operand : nodes_[id].operands) needed[operand] = true;
    // A node that was folded away no longer has its indices for an operand.
    if (with_indices && ranges_.contains(id)) needed[ranges_.at(id).indices] = true;
  }
  return needed;
}

Extract Builder::extract(std::vector<Output> outputs) const {
  const std::vector<bool> needed = needed_by(outputs, false);
  Extract extract{.graph = {.input_count = input_count_}, .origins = {}};
  std::vector<NodeId> renumbered(nodes_.size());
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    if (!needed[id]) continue;
    renumbered[id] = extract.origins.size();
    extract.origins.push_back(id);
    for (NodeId& operand : extract.graph.nodes.emplace_back(nodes_[id]).operands) {
      operand = renumbered[operand];
    }
  }
  for (Output& output : outputs) output.node = renumbered[output.node];
  extract.graph.outputs = std::move(outputs);
  return extract;
}

std::map<NodeId, IndexRange> Builder::index_ranges(const std::vector<Output>& outputs) const {
  const std::vector<bool> needed = needed_by(outputs, true);
  std::map<NodeId, IndexRange> ranges = ranges_;
  std::erase_if(ranges, [&](const auto& entry) { return !needed[entry.first]; });
  return ranges;
}

Builder Builder::without_limit() const {
  Builder copy = *this;
  copy.is_limited_ = false;
  return copy;
}

}  // namespace tilefly::graph
