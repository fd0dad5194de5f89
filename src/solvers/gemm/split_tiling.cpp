#include "solvers/gemm/split_tiling.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gemm/product_kernel.hpp"

namespace tilefly {
namespace {

using kernels::panel_lines;
using kernels::step_depth;

constexpr std::int64_t most_panels =
    most_kernel_count / (panel_lines / kernels::pack_lines * kernels::pack_most_cluster_blocks);

/// Each part of the depth reads and writes c, and each part of c packs a or b again. These cost about the
/// same when a part is this many times deeper than it is wide.
constexpr std::int64_t balanced_depth_ratio = 2;

std::int64_t panel_bytes(std::int64_t depth) {
  return divide_up(depth, step_depth) * kernels::SplitPanel::step_bytes;
}

std::int64_t panels_in(const kernels::PackedOperand& operand, std::int64_t members) {
  return operand.panel_count * (members / operand.sharing);
}

}  // namespace

SplitTiling::SplitTiling(ArrangedProduct problem, DepthSharing sharing, int multiprocessors)
    // Split-k takes the place of the kernels' batch.
    : parts_(std::move(problem), sharing != DepthSharing::split_k),
      sharing_(sharing),
      multiprocessors_(multiprocessors),
      tile_side_(is_complex(parts_.problem.input_type) ? panel_lines / 2 : panel_lines) {}

bool SplitTiling::fit(std::size_t bytes) {
  while (std::max({parts_.largest.rows, parts_.largest.columns, parts_.largest.depth,
                   parts_.largest.members}) > most_kernel_count ||
         tiles(as_launched(parts_.largest)) > most_kernel_count ||
         panels(as_launched(parts_.largest)) > most_panels || workspace_bytes() > bytes) {
    if (!halve()) return false;
  }
  return true;
}

bool SplitTiling::halve() {
  if (parts_.largest.members > 1) {
    parts_.largest.members = divide_up(parts_.largest.members, 2);
    return true;
  }
  std::int64_t& longer =
      parts_.largest.rows > parts_.largest.columns ? parts_.largest.rows : parts_.largest.columns;
  // An epilogue takes the whole sum.
  if (stores_plainly(parts_.problem) && parts_.largest.depth >= 2 * split_least_depth &&
      parts_.largest.depth > balanced_depth_ratio * longer) {
    parts_.largest.depth = round_up(divide_up(parts_.largest.depth, 2), step_depth);
    return true;
  }
  if (longer <= tile_side_) return false;
  longer = round_up(divide_up(longer, 2), tile_side_);
  return true;
}

std::string SplitTiling::variant() const {
  const std::string parts = parts_.text();
  if (sharing_ == DepthSharing::stream_k) return format("{}, stream-k", parts);
  return partials(parts_.largest) == 1 ? parts
                                       : format("{}, partial sums {}", parts, partials(parts_.largest));
}

std::int64_t SplitTiling::partial_depth() const {
  if (sharing_ != DepthSharing::split_k) return parts_.largest.depth;
  const std::int64_t splits =
      std::min(multiprocessors_ / tiles(parts_.largest), parts_.largest.depth / split_least_depth);
  return splits < 2 ? parts_.largest.depth : round_up(divide_up(parts_.largest.depth, splits), step_depth);
}

std::int64_t SplitTiling::partials(const ProductPart& part) const {
  return divide_up(part.depth, partial_depth());
}

ProductPart SplitTiling::as_launched(const ProductPart& part) const {
  return {.rows = part.rows,
          .columns = part.columns,
          .depth = std::min(part.depth, partial_depth()),
          .members = part.members * partials(part)};
}

kernels::PackedOperand SplitTiling::packed(std::int64_t lines, std::int64_t BatchAxis::* stride,
                                           std::int64_t members) const {
  return {.panels = nullptr,
          .panel_count = static_cast<unsigned>(divide_up(lines, tile_side_)),
          .sharing = static_cast<unsigned>(parts_.is_shared(stride) ? members : 1)};
}

std::int64_t SplitTiling::panels(const ProductPart& launched) const {
  return panels_in(packed(launched.rows, &BatchAxis::a_stride, launched.members), launched.members) +
         panels_in(packed(launched.columns, &BatchAxis::b_stride, launched.members), launched.members);
}

std::int64_t SplitTiling::tiles(const ProductPart& launched) const {
  return divide_up(launched.rows, tile_side_) * divide_up(launched.columns, tile_side_) * launched.members;
}

StreamKPlan SplitTiling::stream_k(const ProductPart& launched) const {
  if (sharing_ != DepthSharing::stream_k) return {};
  return plan_stream_k(tiles(launched), divide_up(launched.depth, step_depth), multiprocessors_);
}

std::size_t SplitTiling::workspace_bytes() const {
  return packed_bytes() +
         (sharing_ == DepthSharing::stream_k ? stream_k_bytes(multiprocessors_) : partial_bytes());
}

std::size_t SplitTiling::packed_bytes() const {
  const ProductPart launched = as_launched(parts_.largest);
  const std::int64_t each_panel =
      panel_bytes(launched.depth) + panel_lines * std::int64_t{sizeof(kernels::LineRecord)};
  return round_up(static_cast<std::size_t>(panels(launched) * each_panel +
                                           (tiles(launched) + 1) * std::int64_t{sizeof(unsigned)}),
                  workspace_alignment);
}

std::size_t SplitTiling::partial_bytes() const {
  const std::int64_t sums = partials(parts_.largest) == 1
                                ? 0
                                : partials(parts_.largest) * parts_.largest.rows * parts_.largest.columns;
  return static_cast<std::size_t>(sums) * size_of(parts_.problem.input_type);
}

kernels::SplitArguments SplitTiling::arguments(const kernels::Product& product, const ProductPart& part,
                                               std::byte* workspace) const {
  const ProductPart launched = as_launched(part);
  kernels::PackedOperand a = packed(part.rows, &BatchAxis::a_stride, launched.members);
  kernels::PackedOperand b = packed(part.columns, &BatchAxis::b_stride, launched.members);
  const std::int64_t a_panels = panels_in(a, launched.members);
  a.panels = reinterpret_cast<char*>(workspace);
  b.panels = a.panels + a_panels * panel_bytes(launched.depth);
  auto* const records =
      reinterpret_cast<kernels::LineRecord*>(a.panels + panels(launched) * panel_bytes(launched.depth));
  auto* const flags = reinterpret_cast<unsigned*>(records + panels(launched) * panel_lines);
  kernels::SplitArguments arguments{.product = product,
                                    .batch = batch_of(parts_.batch),
                                    .a = a,
                                    .b = b,
                                    .a_panels = static_cast<unsigned>(a_panels),
                                    .records = records,
                                    .handed_over = flags,
                                    .any_handed_over = flags + tiles(launched),
                                    .steps = static_cast<int>(divide_up(launched.depth, step_depth)),
                                    .pack_cluster_blocks = 1,
                                    .missing_depth = 0,
                                    .tail = stream_k(launched).placed_at(workspace + packed_bytes())};
  if (partials(part) > 1) {
    const kernels::PlainArguments split =
        with_partial_sums(product, launched.depth, workspace + packed_bytes());
    arguments.product = split.product;
    arguments.batch = split.batch[0];
    arguments.missing_depth = split.missing_depth;
  }
  arguments.batch.length = launched.members;
  return arguments;
}

}  // namespace tilefly
