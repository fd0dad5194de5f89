#include "problem/graph/node_text.hpp"

#include <bit>
#include <cstring>

#include "base/format.hpp"
#include "base/text.hpp"
#include "problem/convolution_mode.hpp"
#include "problem/text_terms.hpp"

namespace tilefly::graph {
namespace {

/// How many bytes the printable character at the start of `text` takes, or 0 if there is none.
std::size_t printable_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return lead >= ' ' && lead <= '~' ? 1 : 0;
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if (std::countl_one(static_cast<unsigned char>(next)) != 1) return 0;
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  }
  // Below these lie control characters, and codes that have a shorter form.
  constexpr std::array<std::uint32_t, 3> least{0xA0, 0x800, 0x10000};
  const auto within = [code](std::uint32_t first, std::uint32_t last) {
    return code >= first && code <= last;
  };
  const bool is_no_character = within(0xD800, 0xDFFF) || within(0xFFFE, 0xFFFF);
  const bool breaks_or_turns_lines = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return within(least.at(bytes - 2), 0x10FFFF) && !is_no_character && !breaks_or_turns_lines ? bytes : 0;
}

std::string axes_text(std::uint32_t axes) {
  std::vector<std::size_t> list;
  for (std::size_t axis = 0; axis < TILEFLY_MAX_RANK; ++axis) {
    if (has_axis(axes, axis)) list.push_back(axis);
  }
  return "axes=" + join(list, ',');
}

template <class Value>
Value part_of(const Constant& constant, std::size_t index = 0) {
  Value value{};
  std::memcpy(&value, &constant.bytes.at(index * sizeof value), sizeof value);
  return value;
}

std::string value_text(const Constant& constant, DType type) {
  switch (type) {
    case DType::f32: return format("{}", part_of<float>(constant));
    case DType::f64: return format("{}", part_of<double>(constant));
    case DType::c64: return format("{}{:+}i", part_of<float>(constant), part_of<float>(constant, 1));
    case DType::c128: return format("{}{:+}i", part_of<double>(constant), part_of<double>(constant, 1));
    case DType::i32: return format("{}", part_of<std::int32_t>(constant));
    case DType::i64: return format("{}", part_of<std::int64_t>(constant));
    default: return format("{}", part_of<std::uint8_t>(constant) != 0);
  }
}

struct Words {
  std::string operation;
  std::string parameters{};
};

Words transform_words(const Transform& transform) {
  static constexpr auto names = std::to_array<std::string_view>({"fft", "rfft", "rfft", "r2r"});
  Words words{.operation = format("{}{}", transform.is_inverse ? "i" : "",
                                  names.at(static_cast<std::size_t>(transform.kind))),
              .parameters = axes_text(transform.axes)};
  for (const RealKind kind : transform.real_kinds) {
    words.parameters += format(" {}", name_of(transform.is_inverse ? inverse_of(kind) : kind));
  }
  if (transform.scale != 1) words.parameters += format(" scale={}", transform.scale);
  if (transform.orthogonalize) words.parameters += " orthogonal";
  return words;
}

struct Wording {
  DType type;

  Words operator()(const Input& input) const { return {input_text(input.number, input.name)}; }
  Words operator()(const Constant& constant) const { return {"constant", value_text(constant, type)}; }
  Words operator()(const Iota& /*iota*/) const { return {"index"}; }
  Words operator()(const Apply& apply) const { return {std::string(signature_of(apply.operation).name)}; }
  Words operator()(const Cast& /*cast*/) const { return {"cast"}; }
  Words operator()(const Slice& slice) const {
    return {"slice", format("axis={} start={} step={}", slice.axis, slice.start, slice.step)};
  }
  Words operator()(const Broadcast& /*broadcast*/) const { return {"broadcast"}; }
  Words operator()(const Transpose& transpose) const {
    return {"transpose", "order=" + join(transpose.order, ',')};
  }
  Words operator()(const Reshape& /*reshape*/) const { return {"reshape"}; }
  Words operator()(const Shift& shift) const {
    static constexpr auto edges = std::to_array<std::string_view>({"clamp", "wrap", "mirror", "constant"});
    return {"shift", format("offsets={} edge={}", join(shift.offsets, ','),
                            edges.at(static_cast<std::size_t>(shift.edge)))};
  }
  Words operator()(const Gather& gather) const { return {"gather", format("axis={}", gather.axis)}; }
  Words operator()(const Scatter& scatter) const { return along("scatter", scatter.axis, scatter.combine); }
  Words operator()(const Reduce& reduce) const {
    return {"reduce", format("{} {}", combine_name(reduce.combine), axes_text(reduce.axes))};
  }
  Words operator()(const ReduceSegments& segments) const {
    return along("reduce_segments", segments.axis, segments.combine);
  }
  Words operator()(const Scan& scan) const {
    return along(scan.is_exclusive ? "exclusive_scan" : "inclusive_scan", scan.axis, scan.combine);
  }
  Words operator()(const Transform& transform) const { return transform_words(transform); }
  Words operator()(const Convolve& convolve) const {
    return {convolve.correlates ? "correlate" : "convolve",
            format("{} mode={}", axes_text(convolve.axes), mode_names.at(convolve.mode))};
  }
  Words operator()(const Matmul& /*matmul*/) const { return {"matmul"}; }

  static Words along(const char* operation, std::size_t axis, Combine combine) {
    return {operation, format("{} axis={}", combine_name(combine), axis)};
  }
};

}  // namespace

std::string quoted_name(std::string_view name) {
  std::string text = "\"";
  while (!name.empty()) {
    const std::size_t bytes = printable_bytes(name);
    if (name.front() == '"' || name.front() == '\\') text += '\\';
    if (bytes == 0) text += format("\\x{:02x}", static_cast<unsigned char>(name.front()));
    text += name.substr(0, bytes);
    name.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return text + '"';
}

std::string input_text(std::size_t number, std::string_view name) {
  return name.empty() ? format("input {}", number) : format("input {} {}", number, quoted_name(name));
}

std::string type_text(DType type, const Shape& shape) {
  return format("{}[{}]", name_of(type), join(shape, 'x'));
}

std::string operation_text(const Node& node) { return std::visit(Wording{node.type}, node.action).operation; }

std::string parameter_text(const Node& node) {
  return std::visit(Wording{node.type}, node.action).parameters;
}

std::string_view combine_name(Combine combine) {
  static constexpr auto names =
      std::to_array<std::string_view>({"sum", "product", "minimum", "maximum", "argmin", "argmax", "last"});
  return names.at(static_cast<std::size_t>(combine));
}

}  // namespace tilefly::graph
