// Loops over the elements of a few strided arrays at once, a row at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/threads.hpp"
#include "graph/interpreter/steps.hpp"

namespace tilefly::graph::interpreter {

/// For the result, and then for each operand.
using ByteOffsets = std::array<std::int64_t, 4>;

struct Loop {
  std::int64_t length = 1;
  ByteOffsets strides{};
};

/// Part of the innermost loop.
struct Row : Loop {
  ByteOffsets start{};
  std::int64_t place = 0;  ///< How many elements come before it.
};

/// The addresses of a run.
struct Addresses {
  explicit Addresses(const Run& run) : result(static_cast<std::byte*>(run.output())), inputs(run.arrays) {}

  [[nodiscard]] const std::byte* operand(std::size_t number, const Row& row) const {
    return static_cast<const std::byte*>(inputs[number]) + row.start[number + 1];
  }

  std::byte* result;
  std::span<void* const> inputs;
};

inline std::int64_t byte_stride(const StridedArray& array, std::size_t axis) {
  return in_bytes(array.strides[axis], array.type);
}

/// Less work than this many elements is done before another thread has woken.
inline constexpr std::int64_t least_elements_per_thread = std::int64_t{1} << 15;

inline int useful_threads(const Task& task) {
  std::int64_t elements = element_count(task.result.shape);
  for (const StridedArray& operand : task.operands)
    elements = std::max(elements, element_count(operand.shape));
  return static_cast<int>(std::clamp<std::int64_t>(elements / least_elements_per_thread, 1, task.threads));
}

/// Shares the elements of lines of one length among threads, and calls `visit(line, begin, end)` for the
/// parts.
template <class Visit>
void share_lines(int threads, std::int64_t elements, std::int64_t length, const Visit& visit) {
  parallel_for(threads, elements, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    for (std::int64_t line = begin / length; line * length < end; ++line) {
      const std::int64_t first = line * length;
      visit(line, std::max(begin, first) - first, std::min(end - first, length));
    }
  });
}

class Loops {
 public:
  /// The last is the fastest.
  static Loops in_order(const std::vector<Loop>& loops);

  /// In the order in which one of the arrays lies in memory.
  static Loops following(std::size_t array, std::vector<Loop> loops);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const Loop& innermost() const { return loops_[0]; }

  /// Calls `visit(row)` for the elements from `begin` to before `end`, with at most `longest` in a row.
  template <class Visit>
  void walk(std::int64_t begin, std::int64_t end, std::int64_t longest, const Visit& visit) const {
    const Loop& inner = loops_[0];
    const Loop& middle = loops_[1];
    Row row{inner};
    for (row.place = begin; row.place < end;) {
      std::int64_t column = row.place % inner.length;
      ByteOffsets start = offsets_of(row.place - column);
      for (auto line = row.place / inner.length % middle.length; line < middle.length && row.place < end;) {
        row.length = std::min({inner.length - column, end - row.place, longest});
        row.start = moved(start, inner, column);
        visit(row);
        row.place += row.length;
        column += row.length;
        if (column < inner.length) continue;
        column = 0;
        start = moved(start, middle, 1);
        ++line;
      }
    }
  }

  /// The same for all elements, shared among threads.
  template <class Visit>
  void share(int threads, std::int64_t longest, const Visit& visit) const {
    parallel_for(threads, count_, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      walk(begin, end, longest, visit);
    });
  }

 private:
  static ByteOffsets moved(const ByteOffsets& start, const Loop& loop, std::int64_t steps) {
    const ByteOffsets& strides = loop.strides;
    return {start[0] + steps * strides[0], start[1] + steps * strides[1], start[2] + steps * strides[2],
            start[3] + steps * strides[3]};
  }

  [[nodiscard]] ByteOffsets offsets_of(std::int64_t place) const;

  std::vector<Loop> loops_;  ///< At least two, from the fastest.
  std::int64_t count_ = 1;
};

}  // namespace tilefly::graph::interpreter
