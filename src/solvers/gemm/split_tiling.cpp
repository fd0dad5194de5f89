#include "solvers/gemm/split_tiling.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gemm/plain_kernels.hpp"

namespace tilefly {
namespace {

using kernels::panel_lines;
using kernels::step_depth;

/// The kernels count depth, tiles and blocks in 32 bits.
constexpr std::int64_t most_count = 1 << 30;
constexpr std::int64_t most_panels =
    most_count / (panel_lines / kernels::pack_lines * kernels::pack_most_cluster_blocks);

/// Each part of the depth reads and writes c, and each part of c packs a or b again. These cost about the
/// same when a part is this many times deeper than it is wide.
constexpr std::int64_t balanced_depth_ratio = 2;

std::int64_t panel_bytes(std::int64_t depth) {
  return divide_up(depth, step_depth) * kernels::SplitPanel::step_bytes;
}
std::int64_t panels_in(const kernels::PackedOperand& operand) {
  return operand.panel_count * operand.members;
}

}  // namespace

SplitTiling::SplitTiling(ArrangedProduct problem, int multiprocessors)
    : problem_(std::move(problem)),
      // Split-k takes the place of the kernels' batch.
      batch_(multiprocessors > 1 ? BatchAxis{}
                                 : take_batch_axis(problem_, [](const BatchAxis&) { return true; })),
      multiprocessors_(multiprocessors),
      tile_side_(is_complex(problem_.input_type) ? panel_lines / 2 : panel_lines),
      part_{.rows = problem_.m, .columns = problem_.n, .depth = problem_.k, .members = batch_.length} {}

bool SplitTiling::fit(std::size_t bytes) {
  while (part_.depth > most_count || tiles(as_launched(part_)) > most_count ||
         panels(as_launched(part_)) > most_panels || packed_bytes() + partial_bytes() > bytes) {
    if (!halve()) return false;
  }
  return true;
}

bool SplitTiling::halve() {
  if (part_.members > 1) {
    part_.members = divide_up(part_.members, 2);
    return true;
  }
  if (has_tables(problem_)) return false;
  std::int64_t& longer = part_.rows > part_.columns ? part_.rows : part_.columns;
  if (part_.depth >= 2 * split_least_depth && part_.depth > balanced_depth_ratio * longer) {
    part_.depth = round_up(divide_up(part_.depth, 2), step_depth);
    return true;
  }
  if (longer <= tile_side_) return false;
  longer = round_up(divide_up(longer, 2), tile_side_);
  return true;
}

std::int64_t SplitTiling::part_count() const {
  return batch_count(problem_) * divide_up(batch_.length, part_.members) * divide_up(problem_.m, part_.rows) *
         divide_up(problem_.n, part_.columns) * divide_up(problem_.k, part_.depth);
}

std::string SplitTiling::variant() const {
  const std::string parts =
      format("parts of {} of {}x{}x{}", part_.members, part_.rows, part_.columns, part_.depth);
  return partials(part_) == 1 ? parts : format("{}, partial sums {}", parts, partials(part_));
}

std::int64_t SplitTiling::partial_depth() const {
  const std::int64_t splits = std::min(multiprocessors_ / tiles(part_), part_.depth / split_least_depth);
  return splits < 2 ? part_.depth : round_up(divide_up(part_.depth, splits), step_depth);
}

std::int64_t SplitTiling::partials(const Part& part) const { return divide_up(part.depth, partial_depth()); }

SplitTiling::Part SplitTiling::as_launched(const Part& part) const {
  return {.rows = part.rows,
          .columns = part.columns,
          .depth = std::min(part.depth, partial_depth()),
          .members = part.members * partials(part)};
}

kernels::PackedOperand SplitTiling::packed(std::int64_t lines, std::int64_t batch_stride,
                                           std::int64_t members) const {
  const bool is_shared = batch_.length > 1 && batch_stride == 0;
  return {.panels = nullptr,
          .records = nullptr,
          .panel_count = divide_up(lines, tile_side_),
          .members = is_shared ? 1 : members};
}

std::int64_t SplitTiling::panels(const Part& launched) const {
  return panels_in(packed(launched.rows, batch_.a_stride, launched.members)) +
         panels_in(packed(launched.columns, batch_.b_stride, launched.members));
}

std::int64_t SplitTiling::tiles(const Part& launched) const {
  return divide_up(launched.rows, tile_side_) * divide_up(launched.columns, tile_side_) * launched.members;
}

std::size_t SplitTiling::packed_bytes() const {
  const Part launched = as_launched(part_);
  return static_cast<std::size_t>(
      panels(launched) *
      (panel_bytes(launched.depth) + panel_lines * std::int64_t{sizeof(kernels::LineRecord)}));
}

std::size_t SplitTiling::partial_bytes() const {
  const std::int64_t sums = partials(part_) == 1 ? 0 : partials(part_) * part_.rows * part_.columns;
  return static_cast<std::size_t>(sums) * size_of(problem_.input_type);
}

kernels::SplitArguments SplitTiling::arguments(const kernels::Product& product, const Part& part,
                                               std::byte* workspace) const {
  const Part launched = as_launched(part);
  kernels::SplitArguments arguments{.product = product,
                                    .batch = batch_of(batch_),
                                    .a = packed(part.rows, batch_.a_stride, launched.members),
                                    .b = packed(part.columns, batch_.b_stride, launched.members),
                                    .steps = static_cast<int>(divide_up(launched.depth, step_depth)),
                                    .pack_cluster_blocks = 1,
                                    .last_depth = part.depth - (partials(part) - 1) * launched.depth};
  kernels::PackedOperand& a = arguments.a;
  kernels::PackedOperand& b = arguments.b;
  a.panels = reinterpret_cast<char*>(workspace);
  b.panels = a.panels + panels_in(a) * panel_bytes(launched.depth);
  a.records = reinterpret_cast<kernels::LineRecord*>(b.panels + panels_in(b) * panel_bytes(launched.depth));
  b.records = a.records + panels_in(a) * panel_lines;
  if (partials(part) > 1) {
    arguments.product = with_bare_sums(product, workspace + packed_bytes());
    arguments.product.depth = launched.depth;
    arguments.batch.a_stride = launched.depth * product.a.depth_stride;
    arguments.batch.b_stride = launched.depth * product.b.depth_stride;
    arguments.batch.c_stride = part.rows * part.columns;
  }
  arguments.batch.length = launched.members;
  return arguments;
}

void SplitTiling::for_each_part(
    const Run& run, const std::function<void(const kernels::Product&, const Part&)>& visit) const {
  const auto visit_depths = [&](const kernels::Product& block, std::int64_t members) {
    for (std::int64_t done = 0; done < problem_.k; done += part_.depth) {
      kernels::Product piece =
          moved(problem_, block, done * block.a.depth_stride, done * block.b.depth_stride, 0);
      piece.depth = std::min(part_.depth, problem_.k - done);
      if (done > 0) piece.beta = {.value = {1, 0}, .address = nullptr, .conjugate = false};
      visit(piece,
            {.rows = piece.a.lines, .columns = piece.b.lines, .depth = piece.depth, .members = members});
    }
  };
  const kernels::Product first = product_of(problem_, run);
  for (std::int64_t index = 0; index < batch_count(problem_); ++index) {
    for (std::int64_t member = 0; member < batch_.length; member += part_.members) {
      const kernels::Product product =
          moved(problem_, member_of(problem_, first, index), member * batch_.a_stride,
                member * batch_.b_stride, member * batch_.c_stride);
      for (std::int64_t column = 0; column < problem_.n; column += part_.columns) {
        for (std::int64_t row = 0; row < problem_.m; row += part_.rows) {
          visit_depths(block_of(problem_, product, {row, column}, part_.rows, part_.columns),
                       std::min(part_.members, batch_.length - member));
        }
      }
    }
  }
}

}  // namespace tilefly
