#include "graph/source/functions.hpp"

#include <cstring>
#include <numeric>

#include "base/format.hpp"
#include "graph/source/evaluator.hpp"

namespace tilefly::graph {
namespace {

Word scale_word(NodeId transform, double scale, DType type) {
  Word word{.source = Word::Source::constant, .number = transform, .type = real_of(type)};
  const auto single = static_cast<float>(scale);
  std::memcpy(word.constant.bytes.data(), is_double(type) ? static_cast<const void*>(&scale) : &single,
              size_of(word.type));
  return word;
}

}  // namespace

Digits flat_digits(const Shape& shape) {
  Digits digits(1, std::vector<std::size_t>(shape.size()));
  std::iota(digits[0].begin(), digits[0].end(), 0);
  return digits;
}

FunctionPointer Functions::add_load(std::string_view name, NodeId node, const Digits& digits,
                                    std::optional<std::size_t> destination) {
  Evaluator evaluator(*fusion_, words_, fusion_->node(node).shape, digits, destination);
  const std::string value = evaluator.evaluate(node);
  return add(evaluator,
             evaluator.text(name, fusion_->node(node).type, "Value load", false, "return " + value));
}

FunctionPointer Functions::add_store(std::string_view name, const Step& step, const Digits& digits) {
  const NodeId given = step.core.value_or(step.result);
  const Node& result = fusion_->node(step.result);
  Evaluator evaluator(*fusion_, words_, result.shape, digits, step.destination.array);
  evaluator.assume(given, "value");
  const std::string value = step.core ? evaluator.evaluate(step.result) : "value";
  const std::string last = evaluator.write(memory_at(*fusion_, step.destination, result.type), value);
  return add(evaluator, evaluator.text(name, fusion_->node(given).type, "void store", true, last));
}

FunctionPointer Functions::add_middle(std::string_view name, NodeId from, NodeId to, const Digits& digits) {
  const Node& spectrum = fusion_->node(from);
  const auto& transform = std::get<Transform>(spectrum.action);
  Evaluator evaluator(*fusion_, words_, spectrum.shape, digits);
  // The kernel always goes there forward and comes back inverse, so the other order is its conjugate.
  const auto oriented = [&](const std::string& value) {
    return transform.is_inverse ? format("conjugate({})", value) : value;
  };
  std::string given = oriented("value");
  if (transform.scale != 1)
    given = format("scaled({}, {})", given,
                   evaluator.bound_value(scale_word(from, transform.scale, spectrum.type)));
  evaluator.assume(from, given);
  const std::string value = evaluator.evaluate(to);
  return add(evaluator,
             evaluator.text(name, spectrum.type, "Value apply", true, "return " + oriented(value)));
}

FunctionPointer Functions::add(const Evaluator& evaluator, std::string source) {
  text_ += source;
  return share({.source = std::move(source),
                .instructions = evaluator.instructions(),
                .bytes = evaluator.bytes(),
                .arrays = words_.arrays()});
}

std::string Functions::text() const {
  return "#include \"kernels/graph/access.cuh\"\nusing namespace tilefly::kernels;\n" + text_;
}

Binder Functions::binder() const {
  return [words = words_](const Run& run, kernels::Bindings& bindings) { words.bind(run, bindings); };
}

Strides Functions::memory_strides(const Fusion& fusion, NodeId node, std::optional<std::size_t> destination) {
  const Shape& shape = fusion.node(node).shape;
  Digits digits;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) digits.push_back({axis});
  Words words;
  Evaluator evaluator(fusion, words, shape, digits, destination);
  evaluator.evaluate(node);
  return evaluator.largest_strides().empty() ? dense_strides(shape) : evaluator.largest_strides();
}

}  // namespace tilefly::graph
