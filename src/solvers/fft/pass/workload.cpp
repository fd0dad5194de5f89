#include "solvers/fft/pass/workload.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <span>
#include <utility>

#include "gpu/device.hpp"
#include "kernels/fft/butterfly.cuh"
#include "kernels/fft/stage_shape.cuh"

namespace tilefly::pass {
namespace {

using kernels::Access;
using kernels::AxisTransform;
using kernels::PrimeMethod;
using kernels::StageShape;
using kernels::StepKind;

constexpr double warp = 32;
constexpr double line_bytes = kernels::cache_line_bytes;

// Instruction counts, as read from compiled kernels.
constexpr double complex_product = 4;
constexpr double butterfly_addressing = 24;
constexpr double element_addressing = 4;
constexpr double root_lookup = 10;
constexpr double line_bounding = 12;
constexpr double element_bounding = 3;
constexpr double element_wrapping = 14;
constexpr double magnitude_taking = 18;

/// Padding cannot free every stage of conflicts unless the radices are powers of two.
constexpr double mixed_radix_conflicts = 1.4;
/// The deepest pile that random places make on the banks.
constexpr double permutation_conflicts = 3;

/// Whether each complex value is two real elements in different places.
bool takes_pairs(StepKind step) {
  return step == StepKind::cosine || step == StepKind::quarter_wave || step == StepKind::halfcomplex ||
         step == StepKind::hartley;
}

/// The size of an element in device memory.
double stored_size(const PassTask& task, bool is_source) {
  const Access& end = is_source ? task.axes.front().source : task.axes.back().sink;
  const DType type = holds_complex(end) ? complex_of(task.precision) : task.precision;
  return static_cast<double>(size_of(type, is_source ? task.source_storage : task.sink_storage));
}

/// The share of a line's elements that are outside its gap.
double held_share(const kernels::Gap& gap) {
  const auto held = static_cast<double>(gap.head + gap.tail);
  return gap.length == 0 ? 1 : held / (held + static_cast<double>(gap.length));
}

/// Of each of an array's dimensions: its stride, and its extent within a tile.
using TileExtents = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// For a tile of `bytes`, in elements of `size`.
Traffic traffic_over(TileExtents dimensions, double bytes, double size) {
  std::ranges::sort(dimensions);
  Traffic traffic{.bytes = bytes};
  std::int64_t run = 1;
  for (const auto& [stride, extent] : dimensions) {
    const bool continues = stride == run;
    if (continues) run *= extent;
    if (!continues && std::fmod(static_cast<double>(stride) * size, gpu::sector_bytes) != 0)
      traffic.aligned = false;
    const double run_bytes = std::min(static_cast<double>(run) * size, line_bytes);
    if (!continues && std::fmod(static_cast<double>(stride) * size, run_bytes) != 0)
      traffic.aligned_lines = false;
  }
  if (std::fmod(static_cast<double>(run) * size, gpu::sector_bytes) != 0) traffic.aligned = false;
  traffic.run_bytes = static_cast<double>(run) * size;
  return traffic;
}

/// A tile's accesses to device memory on one side, before its requests are counted.
Traffic traffic_of(const Tiling& tiling, bool is_source, std::int64_t tiles) {
  const PassTask& task = *tiling.task;
  const double size = stored_size(task, is_source);
  TileExtents dimensions;
  double elements = 1;
  for (std::size_t number = 0; number < (task.factored ? 1 : task.rank()); ++number) {
    const PassAxis axis =
        task.factored.value_or(is_source ? task.axes[number] : task.last_transform_of(number));
    const Access& access = is_source ? axis.source : axis.sink;
    std::int64_t extent = is_source ? axis.in_extent : axis.out_extent;
    const bool spectrum_of_reals = access.index_step > 1 && access.step == StepKind::hermitian;
    if (access.prime_method == PrimeMethod::chirp)
      extent = access.length / access.index_step / (spectrum_of_reals ? 2 : 1) + 1;
    if (access.index_step > 1 && access.prime_method != PrimeMethod::chirp && takes_pairs(access.step))
      extent *= 2;
    dimensions.emplace_back(std::abs(access.stride * access.index_step), extent);
    elements *= static_cast<double>(extent);
  }
  for (std::size_t index = 0; index < task.loops.size(); ++index) {
    const PassLoop& loop = task.loops[index];
    dimensions.emplace_back(std::abs(is_source ? loop.in_stride : loop.out_stride),
                            index < tiling.widths.size() ? tiling.widths[index] : 1);
    elements *= static_cast<double>(loop.length);
  }
  return traffic_over(std::move(dimensions), elements * size / static_cast<double>(tiles), size);
}

/// How many neighbouring threads touch neighbouring elements at one end of a transform.
double run_of(const AxisTransform& transform, const StageShape& stage, bool is_source) {
  const Access& access = is_source ? transform.source : transform.sink;
  std::int64_t run = 1;
  for (const kernels::Dimension& line :
       std::span(transform.lines.at, static_cast<std::size_t>(transform.lines.count))) {
    const bool positioned = access.index_step > 1 && line.position != 0;
    const std::int64_t stride = positioned ? line.position * access.stride : (is_source ? line.in : line.out);
    if (run >= access.interleave || std::abs(stride) != run) break;
    run *= line.extent;
  }
  if (run == access.interleave && std::abs(access.stride * access.index_step) == run &&
      access.prime_method != PrimeMethod::permutation) {
    const bool has_gaps = stage.digit > 0 && kept_of(transform, 0) != transform.digits[0].radix;
    run *= has_gaps ? kept_of(transform, 0) : stage.spacing;
  }
  if (access.space == kernels::Space::cluster && access.interleave == 1) {
    run = std::min<std::int64_t>(run, access.cluster_width);
  }
  return static_cast<double>(run);
}

/// How many of a tile's lines differ in one coordinate, and so have a part of some table to themselves.
template <class Stride>
double distinct_lines(const AxisTransform& transform, Stride stride_of) {
  double lines = 1;
  for (const kernels::Dimension& line :
       std::span(transform.lines.at, static_cast<std::size_t>(transform.lines.count))) {
    if (stride_of(line) != 0) lines *= static_cast<double>(line.extent);
  }
  return lines;
}

double filtered_lines(const AxisTransform& transform) {
  return distinct_lines(transform, [](const kernels::Dimension& line) { return line.segment_stride.filter; });
}

double positions_in(const AxisTransform& transform) {
  return distinct_lines(transform, [](const kernels::Dimension& line) { return line.position; });
}

class WorkloadCounter {
 public:
  explicit WorkloadCounter(const Tiling& tiling) : task_(*tiling.task), precision_(task_.precision) {
    const TiledPass pass = lay_out(tiling, 0);
    work_.tiles = pass.tiles;
    work_.shared_bytes = pass.shared_bytes;
    work_.in = traffic_of(tiling, true, pass.tiles);
    work_.out = traffic_of(tiling, false, pass.tiles);
    const std::span transforms(pass.shape.transforms, static_cast<std::size_t>(pass.shape.transform_count));
    add_copy(pass.shape.load, transforms.front().source, work_.in);
    for (const AxisTransform& transform : transforms) {
      for (int stage = 0; stage < stage_count(transform); ++stage)
        add_stage(transform, stage_shape(transform, stage));
    }
    add_copy(pass.shape.store, transforms.back().sink, work_.out);
  }

  Workload take() && { return std::move(work_); }

 private:
  [[nodiscard]] double size_of(const Access& end) const {
    return static_cast<double>(element_bytes(precision_, end));
  }
  [[nodiscard]] double value_size() const { return static_cast<double>(value_bytes(precision_)); }
  static double wavefronts_of(double size) { return size * warp / line_bytes; }

  /// Counts `requests` accesses of a warp to device memory, each in runs of `lanes` places `pitch` bytes
  /// apart.
  static void add_requests(StageWork& work, Traffic& traffic, double requests, double lanes, double pitch,
                           bool aligned) {
    const double run = lanes * pitch;
    const bool whole = aligned && std::fmod(run, gpu::sector_bytes) == 0;
    const double runs = requests * warp / lanes;
    const double reach = whole ? run : run + gpu::sector_bytes - std::min<double>(pitch, gpu::sector_bytes);
    traffic.sectors += runs * reach / gpu::sector_bytes * work.butterflies / warp;
    if (!whole)
      traffic.partial_sectors += runs * std::min(reach / gpu::sector_bytes, 1.5) * work.butterflies / warp;
    work.wavefronts += runs * (whole && run <= line_bytes ? 1 : 0.5 + reach / line_bytes);
    const bool whole_lines = whole && traffic.aligned_lines &&
                             (std::fmod(run, line_bytes) == 0 || std::fmod(line_bytes, run) == 0);
    const double lines =
        whole_lines ? std::ceil(run / line_bytes) : 1 + (reach - gpu::sector_bytes) / line_bytes;
    traffic.lines += runs * lines * work.butterflies / warp;
  }

  void add_copy(const kernels::Staging& staging, const Access& end, Traffic& traffic) {
    if (staging.elements.count == 0) return;
    StageWork work{.butterflies = static_cast<int>(total_extent(staging.elements)),
                   .instructions = 2 + element_addressing,
                   .wavefronts = wavefronts_of(size_of(end)),
                   .value_bytes = static_cast<int>(size_of(end)),
                   .is_copy = true,
                   .overwrites = true,
                   .loads_device_memory = &traffic == &work_.in};
    const double size = stored_size(task_, work.loads_device_memory);
    add_requests(work, traffic, 1, std::min(traffic.run_bytes / size, warp), size, traffic.aligned);
    work_.stages.push_back(work);
  }

  void add_products(StageWork& work, double products, double table_loads) const {
    work.arithmetic += products * complex_product;
    work.instructions += table_loads;
    work.wavefronts += table_loads * wavefronts_of(value_size());
  }

  /// Multiplies each butterfly's values by a table that is as long as the line.
  void add_line_factors(StageWork& work, const StageShape& stage, double values) {
    add_products(work, values, values);
    work_.table_bytes += values * stage.per_line * value_size();
  }

  /// What convolutions and short-time transforms add to a load or a store.
  void add_signal_steps(StageWork& work, const Access& access, const StageShape& stage, double values) {
    if (is_bounded(access)) {
      const bool wraps = access.edges[access.segment_stride.axis].wraps;
      work.instructions += line_bounding + values * (wraps ? element_wrapping : element_bounding);
    }
    if (access.windowed) {
      const double size = value_size() / 2;
      work.instructions += values * (1 + size_of(access) / size);
      work.wavefronts += values * wavefronts_of(size);
      work_.table_bytes += values * stage.per_line * size;
    }
    if (access.modulus == kernels::Modulus::magnitude) work.instructions += values * magnitude_taking;
  }

  /// Twiddles, chirps and a step's factors. Returns how many of a butterfly's `values` are not padding.
  double add_factors(StageWork& work, const AxisTransform& transform, const StageShape& stage,
                     const Access& access, double values) {
    if (access.twiddle_order != 0 && !has_weights(access)) {
      add_products(work, 2 * values, 0);
      const double held_roots = std::sqrt(values) + 1;
      work.spare_registers = std::max(work.spare_registers, static_cast<int>(held_roots * value_size() / 4));
      work.instructions += 2 * std::sqrt(values) * root_lookup;
      // Where neighbouring threads have different positions, each root comes from a cache line of its own.
      const bool scattered = access.interleave > 1 && transform.lines.at[0].position != 0;
      work.wavefronts += 4 * std::sqrt(values) * (scattered ? std::min(access.interleave, 16) : 2) + warp;
    }
    if (access.prime_method == PrimeMethod::chirp) {
      const std::int64_t passes_share = access.prime_length == access.length ? access.index_step : 1;
      values *= static_cast<double>(chirp_span(access)) /
                static_cast<double>(passes_share * stage.radix * stage.spacing);
    }
    if (has_weights(access)) add_line_factors(work, stage, values);
    if (has_weights(access) && access.twiddle_order != 0)
      work_.table_bytes += values * stage.per_line * value_size() * (positions_in(transform) - 1);
    if (has_factors(access.step)) add_line_factors(work, stage, values);
    return values;
  }

  void add_end(StageWork& work, const AxisTransform& transform, const StageShape& stage, bool is_source) {
    const Access& access = is_source ? transform.source : transform.sink;
    double values = (is_source ? stage.forward : stage.backward) ? stage.radix : stage.kept;
    values = add_factors(work, transform, stage, access, values);
    add_signal_steps(work, access, stage, values);
    const double requests = (takes_pairs(access.step) ? 2 * values : values) * held_share(access.gap);
    const bool plain = access.step == StepKind::complex || access.step == StepKind::real;
    work.instructions +=
        requests * (plain && access.prime_method == PrimeMethod::none ? 2 : 1 + element_addressing);

    const double skip = skip_of(access.step, is_source);
    if (access.space != kernels::Space::shared) {
      Traffic& traffic = is_source ? work_.in : work_.out;
      const double size = stored_size(task_, is_source);
      const double pitch = size * (access.interleave > 1 ? 1 : skip);
      const double run = run_of(transform, stage, is_source);
      // A mirrored run ends where it should begin.
      const bool mirrors =
          access.step != StepKind::complex && access.step != StepKind::real && access.interleave == 1;
      const bool aligned = traffic.aligned && !mirrors && std::fmod(run * pitch, gpu::sector_bytes) == 0;
      const double before = traffic.partial_sectors;
      add_requests(work, traffic, requests, std::min(run, warp), pitch, aligned);
      if (pitch > size) {
        traffic.partial_sectors = before + requests * pitch / gpu::sector_bytes * work.butterflies;
      }
      work.loads_device_memory = work.loads_device_memory || is_source;
    } else {
      const bool scattered = access.prime_method == PrimeMethod::permutation && access.interleave == 1;
      work.wavefronts +=
          requests * wavefronts_of(size_of(access)) * (scattered ? permutation_conflicts : skip);
    }
  }

  void add_stage(const AxisTransform& transform, const StageShape& stage) {
    const bool halved = stage.kept != stage.radix;
    const double butterfly =
        halved ? real_butterfly_instructions(stage.radix) : butterfly_instructions(stage.radix);
    const int held = halved && stage.radix % 2 == 0 ? stage.kept : stage.radix;
    StageWork work{.butterflies = stage.butterflies,
                   .instructions = butterfly_addressing,
                   .arithmetic = butterfly,
                   .value_bytes = held * static_cast<int>(value_size()),
                   .overwrites = stage.overwrites};
    if (halved && stage.forward) work.spare_registers = work.value_bytes / 16;
    // A prime's butterfly holds its sums and differences while it makes its results.
    if (kernels::least_prime_factor(std::max(stage.radix, 2)) > 7)
      work.spare_registers = work.value_bytes / 8;
    if (stage.forward && stage.backward) {
      work.arithmetic += butterfly;
      if (transform.given_filter)
        work.spare_registers = std::max(work.spare_registers, work.value_bytes / 16);
      add_line_factors(work, stage, stage.kept);
      if (transform.given_filter)
        work_.table_bytes += stage.kept * (filtered_lines(transform) - 1) * stage.per_line * value_size();
    }
    if (stage.columns > 1) {
      const double twiddles = stage.kept - 1;
      const double loads = transform.digits[stage.digit].factored ? 2 * std::sqrt(twiddles) - 2 : twiddles;
      const double distinct =
          std::min(1.0, std::min<double>(stage.columns, warp / stage.interleave) / warp + 0.25);
      add_products(work, 2 * twiddles - loads, loads * distinct);
      if (stage.forward || !convolves(transform.core)) {
        work_.table_bytes += loads * stage.columns * value_size();
      }
    }
    const bool regular = std::has_single_bit(static_cast<unsigned>(stage.per_line * stage.kept));
    const double exchange = wavefronts_of(value_size()) * (regular ? 1 : mixed_radix_conflicts);
    for (const bool is_source : {true, false}) {
      if (is_source ? stage.first : stage.last) {
        add_end(work, transform, stage, is_source);
      } else {
        work.instructions += stage.kept;
        work.wavefronts += stage.kept * exchange;
      }
    }
    work.instructions += work.arithmetic;
    work_.stages.push_back(work);
  }

  const PassTask& task_;
  DType precision_;
  Workload work_;
};

}  // namespace

Workload workload_of(const Tiling& tiling) { return WorkloadCounter(tiling).take(); }

}  // namespace tilefly::pass
