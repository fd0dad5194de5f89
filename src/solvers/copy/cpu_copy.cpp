// A strided copy on the CPU, in tiles that stay in L1. Origins cut the array into boxes
// that have none.
#include <algorithm>
#include <cstring>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "machine/cpu_profile.hpp"
#include "planner/solver.hpp"
#include "solvers/copy/copies.hpp"

namespace tilefly {
namespace {

/// A square of this side uses whole cache lines of both arrays.
constexpr std::int64_t transposing_side = 32;

/// Enough to hide the cost of finding a tile's place.
constexpr std::int64_t tile_elements = 4096;

/// Less work is finished before another thread has woken.
constexpr std::size_t least_bytes_per_thread = std::size_t{256} << 10;

struct Tile {
  Axis rows;
  Axis columns;
  const std::byte* from;
  std::byte* to;
};

template <std::size_t Size, class Move>
void for_each_element(const Tile& tile, const Move& move) {
  constexpr auto size = static_cast<std::int64_t>(Size);
  const Axis columns = tile.columns;
  for (std::int64_t row = 0; row < tile.rows.length; ++row) {
    const std::byte* from = tile.from + row * tile.rows.in_stride * size;
    std::byte* to = tile.to + row * tile.rows.out_stride * size;
    for (std::int64_t column = 0; column < columns.length; ++column) {
      move(from + column * columns.in_stride * size, to + column * columns.out_stride * size);
    }
  }
}

template <std::size_t Size>
void move_bits(const Tile& tile, const CopyProblem& /*problem*/) {
  if (tile.columns.in_stride != 1 || tile.columns.out_stride != 1) {
    for_each_element<Size>(tile, [](const std::byte* from, std::byte* to) { std::memcpy(to, from, Size); });
    return;
  }
  const std::size_t bytes = Size * static_cast<std::size_t>(tile.columns.length);
  for_each_element<Size>({.rows = {}, .columns = tile.rows, .from = tile.from, .to = tile.to},
                         [bytes](const std::byte* from, std::byte* to) { std::memcpy(to, from, bytes); });
}

template <class Real, std::size_t Parts>
void move_scaled(const Tile& tile, const CopyProblem& problem) {
  const auto scale = static_cast<Real>(problem.scale);
  const std::array factors{scale, problem.conjugate ? -scale : scale};
  for_each_element<Parts * sizeof(Real)>(tile, [factors](const std::byte* from, std::byte* to) {
    std::array<Real, Parts> value{};
    std::memcpy(value.data(), from, sizeof value);
    for (std::size_t part = 0; part < Parts; ++part) value[part] *= factors[part];
    std::memcpy(to, value.data(), sizeof value);
  });
}

using TileMover = void (*)(const Tile&, const CopyProblem&);

TileMover mover_for(const CopyProblem& problem) {
  const bool bits = keeps_bits(problem);
  switch (problem.type) {
    case DType::f32: return bits ? move_bits<4> : move_scaled<float, 1>;
    case DType::f64: return bits ? move_bits<8> : move_scaled<double, 1>;
    case DType::c64: return bits ? move_bits<8> : move_scaled<float, 2>;
    case DType::c128: return bits ? move_bits<16> : move_scaled<double, 2>;
    case DType::i64: return move_bits<8>;
    default: break;
  }
  const std::size_t size = size_of(problem.type);
  return size == 4 ? move_bits<4> : size == 2 ? move_bits<2> : move_bits<1>;
}

/// Copies all the planes of `rows` and `columns` that the `outer` axes loop over, a tile at a time.
void copy_planes(const CopyProblem& problem, std::span<const Axis> outer, Axis rows, Axis columns,
                 bool transposes, Offsets start, const Run& run, int threads) {
  const std::int64_t widest =
      transposes ? std::max(transposing_side, transposing_side * transposing_side / rows.length)
                 : tile_elements;
  const std::int64_t tile_columns = std::min(columns.length, widest);
  const std::int64_t tile_rows = std::min(rows.length, tile_elements / tile_columns);
  const std::int64_t column_tiles = divide_up(columns.length, tile_columns);
  const std::int64_t row_tiles = divide_up(rows.length, tile_rows);
  const auto element_bytes = static_cast<std::int64_t>(size_of(problem.type));
  const TileMover move = mover_for(problem);
  const auto copy_tiles = [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    for (std::int64_t index = begin; index < end; ++index) {
      const std::int64_t column = index % column_tiles * tile_columns;
      const std::int64_t row = index / column_tiles % row_tiles * tile_rows;
      const Offsets plane = offsets_at(outer, index / column_tiles / row_tiles);
      const std::int64_t in = start.in + plane.in + row * rows.in_stride + column * columns.in_stride;
      const std::int64_t out = start.out + plane.out + row * rows.out_stride + column * columns.out_stride;
      Tile tile{.rows = rows,
                .columns = columns,
                .from = static_cast<const std::byte*>(run.input()) + in * element_bytes,
                .to = static_cast<std::byte*>(run.output()) + out * element_bytes};
      tile.rows.length = std::min(tile_rows, rows.length - row);
      tile.columns.length = std::min(tile_columns, columns.length - column);
      move(tile, problem);
    }
  };
  parallel_for(threads, element_count(outer) * row_tiles * column_tiles, copy_tiles);
}

/// A part of the copy that has no origins.
class Box {
 public:
  Box(Axes axes, Offsets start) : outer_(canonical_loops(std::move(axes))), start_(start) {
    while (outer_.size() < 2) outer_.insert(outer_.begin(), Axis{});
    const std::size_t fastest = fastest_input_axis(outer_);
    transposes_ = fastest + 1 != outer_.size();
    columns_ = take_axis(outer_.size() - 1);
    rows_ = take_axis(transposes_ ? fastest : outer_.size() - 1);
  }

  void copy(const CopyProblem& problem, const Run& run, int threads) const {
    copy_planes(problem, outer_, rows_, columns_, transposes_, start_, run, threads);
  }

 private:
  Axis take_axis(std::size_t index) {
    const Axis axis = outer_[index];
    outer_.erase(outer_.begin() + static_cast<std::ptrdiff_t>(index));
    return axis;
  }

  Axes outer_;
  Offsets start_;
  Axis rows_;
  Axis columns_;
  bool transposes_;
};

/// Cuts each axis from `next` on wherever either array wraps around.
void cut_into_boxes(Axes axes, std::size_t next, Offsets start, std::vector<Box>& boxes) {
  if (next == axes.size()) {
    boxes.emplace_back(std::move(axes), start);
    return;
  }
  const Axis whole = axes[next];
  for (std::int64_t index = 0; index < whole.length; index += axes[next].length) {
    const std::int64_t in = (index + whole.in_origin) % whole.length;
    const std::int64_t out = (index + whole.out_origin) % whole.length;
    axes[next] = {.length = whole.length - std::max({index, in, out}),
                  .in_stride = whole.in_stride,
                  .out_stride = whole.out_stride};
    cut_into_boxes(axes, next + 1,
                   {.in = start.in + in * whole.in_stride, .out = start.out + out * whole.out_stride}, boxes);
  }
}

int useful_threads(std::size_t bytes, int threads) {
  return static_cast<int>(
      std::clamp<std::size_t>(bytes / least_bytes_per_thread, 1, static_cast<std::size_t>(threads)));
}

Offer offer(const CopyProblem& problem, const Target& target, Planner& /*planner*/) {
  const double rate =
      machine::cpu::core_bytes_per_second / 2 * useful_threads(bytes_of(problem), target.threads);
  return offer_one({.variant = "",
                    .seconds = static_cast<double>(bytes_of(problem)) / rate,
                    .build = [problem, target] { return plan_cpu_copy(problem, target.threads); }});
}

}  // namespace

Plan plan_cpu_copy(const CopyProblem& problem, int threads) {
  std::vector<Box> boxes;
  cut_into_boxes(problem.axes, 0, {}, boxes);
  return {.run = [problem, boxes, threads = useful_threads(bytes_of(problem), threads)](const Run& run) {
    for (const Box& box : boxes) box.copy(problem, run, threads);
  }};
}

void copy_on_cpu(const Layout& from, const Layout& to, bool conjugate, const Run& run, int threads) {
  InlineVector<Axis, max_dimensions> axes{Axis{}, Axis{}};
  for (std::size_t index = 0; index < to.dimensions.size(); ++index) {
    const auto [length, stride] = to.dimensions[index];
    if (stride != 0)
      axes.push_back({.length = length, .in_stride = from.dimensions[index].stride, .out_stride = stride});
  }
  const Axis rows = axes[axes.size() - 2];
  const Axis columns = axes.back();
  const bool transposes = std::max(std::abs(columns.in_stride), std::abs(columns.out_stride)) > 1;
  copy_planes({.type = to.type, .conjugate = conjugate}, std::span(axes).first(axes.size() - 2), rows,
              columns, transposes, {}, run,
              useful_threads(static_cast<std::size_t>(element_count(axes)) * size_of(to.type), threads));
}

extern const Solver cpu_copy_solver = make_solver<CopyProblem, offer>("cpu-copy", Place::cpu);

}  // namespace tilefly
