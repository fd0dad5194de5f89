// A graph with its inputs' values, for tests that write formulas.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <tilefly/expressions.hpp>

namespace formulas {

using tilefly::Expression;
using tilefly::Shape;
using Complex = std::complex<double>;
using Reals = std::vector<double>;
using Complexes = std::vector<Complex>;
using Integers = std::vector<std::int64_t>;

inline tilefly::Options on(std::int32_t backend) {
  tilefly::Options options;
  options.backend = backend;
  return options;
}

inline std::size_t count_of(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  return static_cast<std::size_t>(count);
}

/// Whether it throws this status, with all of these words.
inline testing::AssertionResult refuses(const std::function<void()>& call,
                                        const std::vector<std::string>& words,
                                        tilefly_status status = TILEFLY_INVALID) {
  try {
    call();
  } catch (const tilefly::Error& error) {
    const std::string message = error.what();
    const auto is_there = [&](const std::string& word) { return message.find(word) != std::string::npos; };
    if (error.status() == status && std::ranges::all_of(words, is_there)) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << error.status() << ": " << message;
  }
  return testing::AssertionFailure() << "it succeeded";
}

#define EXPECT_REFUSED(formula, ...) EXPECT_TRUE(formulas::refuses([&] { (void)(formula); }, {__VA_ARGS__}))

class Formulas : public testing::Test {
 protected:
  /// A vector, unless it has a shape.
  template <class Element>
  Expression given(const std::vector<Element>& values, const Shape& shape = {},
                   const std::string& name = {}) {
    const auto buffer = std::make_shared<tilefly::Buffer<Element>>(values.size(), memory);
    tilefly::copy(tilefly::view(values), tilefly::view(*buffer));
    buffers_.push_back(buffer);
    pointers.emplace_back(buffer->data());
    return graph.input(shape.empty() ? tilefly::view(*buffer) : tilefly::view(*buffer, shape), name);
  }

  /// An input that has only a layout.
  template <class Element = float>
  Expression named(const std::string& name, const Shape& shape) {
    pointers.emplace_back(nullptr);
    return graph.input(tilefly::View<Element>(nullptr, shape).in(memory), name);
  }

  template <class Element = float>
  [[nodiscard]] tilefly::GraphPlan plan_of(const Expression& result,
                                           tilefly::Indices indices = tilefly::Indices::unchecked) const {
    return plan_graph(result, tilefly::View<Element>(nullptr, result.shape()).in(memory), indices, options);
  }

  template <class Element = double>
  [[nodiscard]] std::vector<Element> values_of(const Expression& result) const {
    tilefly::Buffer<Element> out(count_of(result.shape()), memory);
    plan_of<Element>(result).run(pointers, {out.data()});
    return fetched(out);
  }

  [[nodiscard]] Integers integers_of(const Expression& result) const {
    return values_of<std::int64_t>(result.astype<std::int64_t>());
  }

  template <class Element>
  static std::vector<Element> fetched(const tilefly::Buffer<Element>& buffer) {
    std::vector<Element> values(buffer.size());
    tilefly::copy(tilefly::view(buffer), tilefly::view(values));
    return values;
  }

  tilefly::Graph graph;
  tilefly::Memory memory = tilefly::Memory::host;
  tilefly::Options options = on(TILEFLY_BACKEND_CPU);
  std::vector<tilefly::Pointer<const void>> pointers;

 private:
  std::vector<std::shared_ptr<void>> buffers_;
};

}  // namespace formulas
