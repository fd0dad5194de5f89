#include "solvers/gemm/parts.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace tilefly {

ProductParts::ProductParts(ArrangedProduct whole, bool with_batch)
    : problem(std::move(whole)),
      batch(with_batch ? take_batch_axis(problem, [](const BatchAxis&) { return true; }) : BatchAxis{}),
      largest{.rows = problem.m, .columns = problem.n, .depth = problem.k, .members = batch.length} {}

std::int64_t ProductParts::count() const {
  return batch_count(problem) * divide_up(batch.length, largest.members) *
         divide_up(problem.m, largest.rows) * divide_up(problem.n, largest.columns) *
         divide_up(problem.k, largest.depth);
}

std::string ProductParts::text() const {
  return format("parts of {} of {}x{}x{}", largest.members, largest.rows, largest.columns, largest.depth);
}

void ProductParts::for_each(
    const Run& run, const std::function<void(const kernels::Product&, const ProductPart&)>& visit) const {
  const auto visit_depths = [&](const kernels::Product& block, std::int64_t members) {
    for (std::int64_t done = 0; done < problem.k; done += largest.depth) {
      kernels::Product piece =
          moved_within(problem, block, done * block.a.depth_stride, done * block.b.depth_stride, 0);
      piece.depth = std::min(largest.depth, problem.k - done);
      if (done > 0) piece.beta = {.value = {1, 0}, .address = nullptr, .conjugate = false};
      visit(piece,
            {.rows = piece.a.lines, .columns = piece.b.lines, .depth = piece.depth, .members = members});
    }
  };
  const kernels::Product first = product_of(problem, run);
  for (std::int64_t index = 0; index < batch_count(problem); ++index) {
    for (std::int64_t member = 0; member < batch.length; member += largest.members) {
      const kernels::Product product =
          moved(problem, member_of(problem, first, index), member * batch.a_stride, member * batch.b_stride,
                member * batch.c_stride);
      for (std::int64_t column = 0; column < problem.n; column += largest.columns) {
        for (std::int64_t row = 0; row < problem.m; row += largest.rows) {
          visit_depths(block_of(problem, product, {row, column}, largest.rows, largest.columns),
                       std::min(largest.members, batch.length - member));
        }
      }
    }
  }
}

}  // namespace tilefly
