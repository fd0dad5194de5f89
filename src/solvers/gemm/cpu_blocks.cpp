#include "solvers/gemm/cpu_blocks.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "kernels/gemm/update.cuh"
#include "machine/cpu_profile.hpp"

namespace tilefly {
namespace {

using kernels::Product;

/// The time to gather or to store one element.
constexpr double element_seconds = machine::cpu::seconds_of_cycles(3);

template <class Element>
struct Tag {};

template <class Visit>
void with_element_type(DType type, const Visit& visit) {
  switch (type) {
    case DType::f32: return visit(Tag<float>{});
    case DType::f64: return visit(Tag<double>{});
    case DType::c64: return visit(Tag<kernels::Complex<float>>{});
    case DType::c128: return visit(Tag<kernels::Complex<double>>{});
    case DType::f16: return visit(Tag<kernels::Float16>{});
    default: return visit(Tag<kernels::BFloat16>{});
  }
}

/// Copies `depth` values of each line, from `first` on, and fills up to `pitch` lines with zeros.
template <class Input>
void gather(const kernels::Operand& operand, std::int64_t first, std::int64_t depth, std::int64_t pitch,
            void* to) {
  using Value = kernels::Widened<Input>;
  const auto* const from = static_cast<const Input*>(operand.data) + first * operand.depth_stride;
  auto* const dense = static_cast<Value*>(to);
  // A few lines at a time keep both arrays in the cache, whichever way the operand runs.
  constexpr std::int64_t strip = 16;
  for (std::int64_t start = 0; start < pitch; start += strip) {
    for (std::int64_t index = 0; index < depth; ++index) {
      for (std::int64_t line = start; line < std::min(start + strip, pitch); ++line) {
        const Value value =
            line < operand.lines
                ? kernels::widen(from[line * operand.line_stride + index * operand.depth_stride])
                : Value{};
        dense[index * pitch + line] = kernels::conjugate_if(operand.conjugate, value);
      }
    }
  }
}

/// Null sums stand for zeros.
template <class Output>
void store(const Product& product, const void* sums, std::int64_t pitch) {
  using Value = kernels::Widened<Output>;
  const auto factors = kernels::factors_of<Value>(product);
  for (std::int64_t column = 0; column < product.b.lines; ++column) {
    for (std::int64_t row = 0; row < product.a.lines; ++row) {
      const Value sum = sums != nullptr ? static_cast<const Value*>(sums)[column * pitch + row] : Value{};
      kernels::update_output(kernels::output_at<Output>(product, row, column), sum, factors);
    }
  }
}

class BlockedProduct {
 public:
  BlockedProduct(const ArrangedProduct& problem, const BlockMethod& method)
      : problem_(problem),
        method_(method),
        rows_(round_up(std::min(problem.m, method.side), method.row_multiple)),
        columns_(round_up(std::min(problem.n, method.side), method.column_multiple)),
        depth_(std::min(problem.k, method.side)),
        row_blocks_(divide_up(problem.m, rows_)),
        blocks_each_(row_blocks_ * divide_up(problem.n, columns_)),
        blocks_(blocks_each_ * batch_count(problem)),
        workers_(static_cast<int>(
            std::clamp(serial_seconds() / machine::cpu::least_thread_seconds, 1.0,
                       static_cast<double>(std::min<std::int64_t>(method.threads, blocks_))))) {}

  [[nodiscard]] double seconds() const { return serial_seconds() / workers_; }
  [[nodiscard]] std::size_t workspace_bytes() const {
    return worker_bytes() * static_cast<std::size_t>(workers_);
  }

  void operator()(const Run& run) const {
    const Product first = product_of(problem_, run);
    parallel_for(workers_, blocks_, [&](std::int64_t begin, std::int64_t end, int worker) {
      for (std::int64_t block = begin; block < end; ++block) {
        const kernels::Corner corner{.row = block % row_blocks_ * rows_,
                                     .column = block % blocks_each_ / row_blocks_ * columns_};
        compute(block_of(problem_, kernels::looked_up(member_of(problem_, first, block / blocks_each_)),
                         corner, rows_, columns_),
                run.workspace + worker_bytes() * static_cast<std::size_t>(worker));
      }
    });
  }

 private:
  [[nodiscard]] double serial_seconds() const {
    const double elements = static_cast<double>(rows_ + columns_) * static_cast<double>(problem_.k) +
                            static_cast<double>(rows_ * columns_);
    const double operations = operations_of(problem_.input_type, rows_, columns_, problem_.k);
    return static_cast<double>(blocks_) *
           (elements * element_seconds + operations / method_.operations_per_second);
  }

  [[nodiscard]] std::size_t bytes_of(std::int64_t values) const {
    return round_up(static_cast<std::size_t>(values) * size_of(scalar_type(problem_)), workspace_alignment);
  }

  [[nodiscard]] std::size_t worker_bytes() const {
    return bytes_of(rows_ * depth_) + bytes_of(columns_ * depth_) + bytes_of(rows_ * columns_);
  }

  void compute(const Product& block, std::byte* workspace) const {
    if (has_zero_alpha(block)) {
      scale_output(problem_, block);
      return;
    }
    std::byte* const a = workspace;
    std::byte* const b = a + bytes_of(rows_ * depth_);
    std::byte* const sums = b + bytes_of(columns_ * depth_);
    const auto rows = round_up<std::int64_t>(block.a.lines, method_.row_multiple);
    const auto columns = round_up<std::int64_t>(block.b.lines, method_.column_multiple);
    std::fill_n(sums, bytes_of(rows * columns), std::byte{});
    for (std::int64_t first = 0; first < problem_.k; first += depth_) {
      const std::int64_t depth = std::min(depth_, problem_.k - first);
      with_element_type(problem_.input_type, [&]<class Input>(Tag<Input>) {
        gather<Input>(block.a, first, depth, rows, a);
        gather<Input>(block.b, first, depth, columns, b);
      });
      method_.multiply({.type = scalar_type(problem_),
                        .rows = rows,
                        .columns = columns,
                        .depth = depth,
                        .a = a,
                        .b = b,
                        .sums = sums});
    }
    with_element_type(problem_.output_type,
                      [&]<class Output>(Tag<Output>) { store<Output>(block, sums, rows); });
  }

  ArrangedProduct problem_;
  BlockMethod method_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t depth_;
  std::int64_t row_blocks_;
  std::int64_t blocks_each_;
  std::int64_t blocks_;
  int workers_;
};

}  // namespace

Candidate blocked_candidate(const ArrangedProduct& problem, const BlockMethod& method) {
  const BlockedProduct product(problem, method);
  return {.variant = format("blocks of {}", method.side),
          .seconds = product.seconds(),
          .workspace_bytes = product.workspace_bytes(),
          .build = [product] { return Plan{.run = product, .workspace_bytes = product.workspace_bytes()}; }};
}

void scale_output(const GemmProblem& problem, const Product& product) {
  with_element_type(problem.output_type,
                    [&]<class Output>(Tag<Output>) { store<Output>(product, nullptr, 0); });
}

}  // namespace tilefly
