// A short list that never allocates, for work that must not: a subset of C++26's std::inplace_vector.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>

#include "base/error.hpp"

namespace tilefly {

template <class Value, std::size_t Capacity>
class InlineVector {
 public:
  InlineVector() = default;
  InlineVector(std::initializer_list<Value> values) {
    for (const Value& value : values) push_back(value);
  }

  void push_back(const Value& value) {
    resize(size_ + 1);
    back() = value;
  }

  void resize(std::size_t size) {
    if (size > Capacity) fail(Status::internal, "a list of at most {} entries needs {}", Capacity, size);
    if (size > size_) std::fill(end(), begin() + size, Value{});
    size_ = size;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] Value* begin() { return values_.data(); }
  [[nodiscard]] const Value* begin() const { return values_.data(); }
  [[nodiscard]] Value* end() { return begin() + size_; }
  [[nodiscard]] const Value* end() const { return begin() + size_; }
  [[nodiscard]] Value& back() { return values_[size_ - 1]; }
  [[nodiscard]] const Value& back() const { return values_[size_ - 1]; }
  Value& operator[](std::size_t index) { return values_[index]; }
  const Value& operator[](std::size_t index) const { return values_[index]; }

  bool operator==(const InlineVector& other) const { return std::ranges::equal(*this, other); }

 private:
  std::array<Value, Capacity> values_{};
  std::size_t size_ = 0;
};

}  // namespace tilefly
