#include "solvers/gemm/residue/tiling.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gemm/product_kernel.hpp"
#include "solvers/gemm/residue/basis.hpp"

namespace tilefly::residue {
namespace {

constexpr std::int64_t tile_rows = kernels::ResidueLayout::A::lines;
constexpr std::int64_t tile_columns = kernels::ResidueLayout::B::lines;

/// A narrower strip would read a's planes too often.
constexpr std::int64_t good_strip_columns = 1024;

/// Keeps the summaries small, and the counts of blocks within 32 bits.
constexpr std::int64_t most_columns = 1 << 20;

/// The length of each of one more equal pieces than `whole` is cut into now.
std::int64_t shorter(std::int64_t piece, std::int64_t whole, std::int64_t unit) {
  // A long side loses an eighth at a time, so that the search is short.
  const std::int64_t count = divide_up(whole, piece);
  return std::min(round_up(divide_up(whole, count + 1 + count / 8), unit), round_up(piece, unit) - unit);
}

}  // namespace

Tiling::Tiling(ArrangedProduct problem) : parts_(std::move(problem), true) {}

bool Tiling::fit(std::size_t bytes) {
  const GemmProblem& problem = parts_.problem;
  ProductPart& part = parts_.largest;
  part.columns = std::min(problem.n, most_columns);
  part.depth = divide_up(problem.k, divide_up(problem.k, kernels::residue_most_depth));
  while (!fit_strips(bytes) ||
         (strip_columns_ < part.columns &&
          (part.members > 1 || strip_columns_ < std::min(good_strip_columns, part.rows)))) {
    if (!cut()) return fit_strips(bytes);
  }
  return true;
}

bool Tiling::fit_strips(std::size_t bytes) {
  strip_columns_ = round_up(parts_.largest.columns, tile_columns);
  while (workspace_bytes() > bytes) {
    if (strip_columns_ == tile_columns) return false;
    strip_columns_ = shorter(strip_columns_, parts_.largest.columns, tile_columns);
  }
  return true;
}

bool Tiling::cut() {
  const GemmProblem& problem = parts_.problem;
  ProductPart& part = parts_.largest;
  if (part.members > 1) {
    part.members = shorter(part.members, parts_.batch.length, 1);
    return true;
  }
  // A further part along k rebuilds c again, and a further part of the rows packs b again.
  const bool can_cut_depth = part.depth >= 2 * least_depth && stores_plainly(problem);
  if (can_cut_depth && (part.depth > 2 * part.rows || part.rows <= tile_rows)) {
    part.depth = shorter(part.depth, problem.k, kernels::residue_step_depth);
    return true;
  }
  if (part.rows <= tile_rows) return false;
  part.rows = shorter(part.rows, problem.m, tile_rows);
  return true;
}

Tiling::Offsets Tiling::offsets() const {
  const ProductPart& part = parts_.largest;
  const std::int64_t a_members = parts_.is_shared(&BatchAxis::a_stride) ? 1 : part.members;
  const std::int64_t b_members = parts_.is_shared(&BatchAxis::b_stride) ? 1 : part.members;
  const std::int64_t rows = round_up(part.rows, tile_rows);
  const std::int64_t depth = round_up(part.depth, kernels::residue_step_depth);
  const std::int64_t planes = most_planes(parts_.problem.input_type);
  constexpr auto summary_bytes = static_cast<std::int64_t>(sizeof(kernels::LineSummary));
  std::size_t end = workspace_alignment;
  const auto take = [&](std::int64_t members, std::int64_t lines, std::int64_t line_bytes) {
    // A shared operand of a vast batch may be counted past any memory.
    const double bytes = std::min(
        static_cast<double>(members) * static_cast<double>(lines) * static_cast<double>(line_bytes), 0x1p53);
    return std::exchange(end, end + round_up(static_cast<std::size_t>(bytes), workspace_alignment));
  };
  return {.a_summaries = take(a_members, part.rows, summary_bytes),
          .b_summaries = take(b_members, part.columns, summary_bytes),
          .a_panels = take(a_members, rows, depth * planes),
          .b_panels = take(b_members, strip_columns_, depth * planes),
          .residues = take(part.members, rows, strip_columns_ * planes),
          .end = end};
}

std::string Tiling::variant() const { return format("{}, strips of {}", parts_.text(), strip_columns_); }

void Tiling::place(kernels::ResidueArguments& arguments, const kernels::Product& product,
                   std::int64_t members, std::int64_t first_column, std::byte* workspace) const {
  const Offsets at = offsets();
  const auto packed = [&](std::size_t offset, std::int64_t panels, std::int64_t BatchAxis::* stride) {
    return kernels::PackedOperand{.panels = reinterpret_cast<char*>(workspace + offset),
                                  .panel_count = static_cast<unsigned>(panels),
                                  .sharing = static_cast<unsigned>(parts_.is_shared(stride) ? members : 1)};
  };
  arguments.product = product;
  arguments.batch = batch_of(parts_.batch);
  arguments.batch.length = members;
  arguments.a = packed(at.a_panels, divide_up(product.a.lines, tile_rows), &BatchAxis::a_stride);
  arguments.b =
      packed(at.b_panels,
             divide_up(std::min<std::int64_t>(strip_columns_, product.b.lines - first_column), tile_columns),
             &BatchAxis::b_stride);
  arguments.a_summaries = reinterpret_cast<kernels::LineSummary*>(workspace + at.a_summaries);
  arguments.b_summaries = reinterpret_cast<kernels::LineSummary*>(workspace + at.b_summaries);
  arguments.decision = reinterpret_cast<kernels::Decision*>(workspace);
  arguments.residues = reinterpret_cast<unsigned*>(workspace + at.residues);
  arguments.first_column = first_column;
  arguments.steps = static_cast<int>(divide_up(product.depth, kernels::residue_step_depth));
}

}  // namespace tilefly::residue
