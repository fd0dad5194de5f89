#include "solvers/fft/cpu/stockham.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "base/roots.hpp"
#include "base/text.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Every stage goes through the whole array, so it must stay in L2 with two buffers and the twiddles.
constexpr std::int64_t most_bytes = 256 << 10;

// Costs in cycles, fitted to the times of many orders of radices with AVX-512.
constexpr double stage_cycles = 11;       ///< The call, and the wait for the stage before.
constexpr double loop_cycles = 2;         ///< For each butterfly.
constexpr double butterfly_share = 0.35;  ///< Of pass_cycles, which is for two vectors and their twiddles.
constexpr double shuffle_cycles = 0.2;    ///< For each vector of a transposed square, and each halving of it.
constexpr double twiddle_cycles = 1.7;
constexpr double unaligned_cycles = 0.7;  ///< For each vector of rows that do not fill whole ones.
constexpr double summed_cycles = 4;       ///< For each packed value of roots.
constexpr double real_step_cycles = 2.5;  ///< For each vector of a step between real and complex values.

std::int64_t product_of(std::span<const std::int64_t> shape) {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

std::int64_t value_bytes(const Kernels& kernels) { return Width::single(kernels).step(); }
int values_in_vector(const Kernels& kernels) { return kernels.bundle.lanes / 2; }

/// Puts Stockham's cycles on the scale of the other algorithms' estimates. AVX2 has only 16 vector registers,
/// which slows the others more, so there Stockham is the better choice as long as a buffer fits L1.
double estimate_factor(const Kernels& kernels, std::int64_t buffer_bytes) {
  const bool is_avx2 = kernels.bundle.lanes * kernels.bundle.real_bytes == 32;
  return is_avx2 && buffer_bytes < (32 << 10) ? 0.84 : 1.2;
}

/// For the defining sums of one line.
double sums_cycles(const Kernels& kernels, std::int64_t length) {
  const std::int64_t roots = length / 2 * divide_up(length, kernels.bundle.lanes);
  return summed_cycles * static_cast<double>(roots);
}

/// A stage that makes rows of `width` values longer by `radix`, in an array of `count` values.
double butterflies_cycles(const Kernels& kernels, int radix, std::int64_t width, std::int64_t count) {
  const int per_vector = values_in_vector(kernels);
  const std::int64_t rows = count / (width * radix);
  const std::int64_t bytes = count * value_bytes(kernels);
  const double fixed = stage_cycles + cache_cycles(bytes, 3 * bytes);
  if (radix > largest_unrolled_radix)
    return fixed + static_cast<double>(rows) * (sums_cycles(kernels, radix) + 2 * radix);
  const double butterfly = loop_cycles + radix * butterfly_share * pass_cycles(radix);
  if (width == 1) {
    const std::int64_t shuffles =
        round_up(radix, per_vector) * std::countr_zero(static_cast<unsigned>(per_vector));
    return fixed + static_cast<double>(divide_up(rows, per_vector)) *
                       (butterfly + shuffle_cycles * static_cast<double>(shuffles));
  }
  return fixed + static_cast<double>(rows * divide_up(width, per_vector)) *
                     (butterfly + (radix - 1) * twiddle_cycles +
                      (width % per_vector != 0 ? radix * unaligned_cycles : 0));
}

/// The cheapest radices for an axis, in the order of use. A stage's cost depends only on the product of the
/// radices before it, so this is a shortest path through the divisors.
std::vector<int> choose_stages(const Kernels& kernels, std::int64_t length, std::int64_t count) {
  if (length == 1) return {1};
  struct Path {
    double cycles = std::numeric_limits<double>::infinity();
    int last_radix = 0;
  };
  const std::vector<std::int64_t> widths = divisors(length);
  std::vector<Path> paths(widths.size());
  const auto path_to = [&](std::int64_t width) -> Path& {
    return paths[std::ranges::lower_bound(widths, width) - widths.begin()];
  };
  const std::int64_t largest_prime = largest_prime_factor(length);
  path_to(1).cycles = 0;
  for (const std::int64_t width : widths) {
    const double so_far = path_to(width).cycles;
    for (const std::int64_t radix : widths) {
      if (radix > std::max<std::int64_t>(largest_unrolled_radix, width == 1 ? largest_prime : 0)) break;
      if (radix == 1 || length / width % radix != 0) continue;
      if (radix > largest_unrolled_radix && radix != largest_prime) continue;
      const double cycles = so_far + butterflies_cycles(kernels, static_cast<int>(radix), width, count);
      Path& path = path_to(width * radix);
      if (cycles < path.cycles) path = {.cycles = cycles, .last_radix = static_cast<int>(radix)};
    }
  }
  std::vector<int> radices;
  for (std::int64_t width = length; width > 1; width /= radices.front())
    radices.insert(radices.begin(), path_to(width).last_radix);
  return radices;
}

/// For one real line. Stages halve the work of an even one, so its sums win only while they fill few vectors.
bool is_quicker_summed(const Kernels& kernels, std::int64_t length) {
  return length <= most_summed_reals && (length % 2 == 1 || length <= 2 * std::int64_t{kernels.bundle.lanes});
}

/// For each row of an array of this shape, the row whose indices are its own, negated.
std::vector<std::int64_t> mirrored_rows(std::span<const std::int64_t> shape) {
  std::vector<std::int64_t> mirrors{0};
  for (const std::int64_t length : shape) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t mirror : mirrors) {
      for (std::int64_t index = 0; index < length; ++index)
        longer.push_back(mirror * length + (length - index) % length);
    }
    mirrors = std::move(longer);
  }
  return mirrors;
}

}  // namespace

bool Stockham::suits(const Kernels& kernels, std::span<const std::int64_t> shape) {
  if (product_of(shape) > most_bytes / value_bytes(kernels)) return false;
  return std::ranges::all_of(shape, [](std::int64_t length) {
    const std::int64_t prime = largest_prime_factor(length);
    return prime <= largest_looped_radix && largest_prime_factor(length / prime) <= largest_unrolled_radix;
  });
}

Stockham::Stockham(const Kernels& kernels, std::span<const std::int64_t> shape, FftKind kind)
    : kernels_(&kernels), outer_shape_(shape.begin(), shape.end() - 1) {
  const std::int64_t length = shape.back();
  if (kind != FftKind::complex && outer_shape_.empty() && is_quicker_summed(kernels, length)) {
    const StageKernels& stages = *kernels.stages;
    add_real_step(kind == FftKind::real_to_complex ? stages.summed_to_complex : stages.summed_to_reals,
                  Factors::roots, 1, length, 0, 0);
    cycles_ += sums_cycles(kernels, length);
    description_ = format("real-sums({})", length);
    return;
  }
  add_steps(length, kind);
  description_ = format("{}stockham({})", kind == FftKind::complex ? "" : "real-", description_);
  // A stage may write up to two vectors past its last row.
  const std::int64_t slack = Width::bundle(kernels).step();
  for (const Step& step : std::span(steps_).first(steps_.size() - 1))
    buffer_bytes_ = std::max(buffer_bytes_, padded(step.stage.rows * step.stage.out_pitch + slack));
}

void Stockham::add_steps(std::int64_t length, FftKind kind) {
  const StageKernels& stages = *kernels_->stages;
  const std::int64_t rows = product_of(outer_shape_);
  const std::int64_t kept = length / 2 + 1;
  // As in real.cpp, an even row of reals is taken as pairs, and an odd one as complex values.
  const bool pairs = kind != FftKind::complex && length % 2 == 0;
  const std::int64_t width = pairs ? length / 2 : length;
  if (kind == FftKind::complex_to_real) {
    add_real_step(pairs ? stages.tangling : stages.extending, pairs ? Factors::tangling : Factors::none, rows,
                  width, kept, width);
  } else if (kind == FftKind::real_to_complex && !pairs) {
    add_real_step(stages.widening, Factors::none, rows, width, width, width);
  }
  for (const std::int64_t outer : outer_shape_) add_axis(outer, rows * width);
  add_axis(width, rows * width);
  if (kind == FftKind::real_to_complex) {
    add_real_step(pairs ? stages.untangling : stages.cropping, pairs ? Factors::untangling : Factors::none,
                  rows, width, width, kept);
  } else if (kind == FftKind::complex_to_real && !pairs) {
    add_real_step(stages.narrowing, Factors::none, rows, width, width, width);
  }
}

double Stockham::cycles() const { return estimate_factor(*kernels_, buffer_bytes_) * cycles_; }

std::int64_t Stockham::scratch_bytes() const { return buffer_bytes_ * (steps_.size() > 2 ? 2 : 1); }

std::size_t Stockham::make_tables() {
  mirrors_ = mirrored_rows(outer_shape_);
  std::size_t bytes = mirrors_.size() * sizeof(std::int64_t);
  tables_.reserve(steps_.size());
  for (Step& step : steps_) {
    const Table& table = tables_.emplace_back(table_for(step));
    step.stage.table = table.data();
    step.stage.mirrors = mirrors_.data();
    bytes += table.bytes();
  }
  return bytes;
}

void Stockham::add_axis(std::int64_t length, std::int64_t count) {
  const std::vector<int> radices = choose_stages(*kernels_, length, count);
  std::int64_t width = 1;
  for (const int radix : radices) {
    add_butterflies(radix, width, count);
    width *= radix;
  }
  description_ += (description_.empty() ? "" : ", ") + join(radices, '*');
}

void Stockham::add_butterflies(int radix, std::int64_t width, std::int64_t count) {
  const StageKernels& stages = *kernels_->stages;
  const std::int64_t bytes = value_bytes(*kernels_);
  const std::int64_t rows = count / (width * radix);
  Step step{.kernel = nullptr,
            .stage = {.rows = rows,
                      .width = width == 1 ? radix : width,
                      .in_leg = rows * width * bytes,
                      .in_pitch = width * bytes,
                      .out_pitch = width * radix * bytes},
            .radix = radix,
            .opens = width == 1};
  if (!step.opens) {
    step.kernel = stages.twiddled[radix];
    step.factors = Factors::twiddles;
  } else if (radix <= largest_unrolled_radix) {
    step.kernel = stages.opening[radix];
  } else {
    step.kernel = stages.summed;
    step.factors = Factors::roots;
  }
  // If the lanes run along the rows that an opening stage has just stored, those are padded to whole vectors.
  if (!steps_.empty() && steps_.back().opens && (!step.opens || steps_.back().radix == rows)) {
    Stage& before = steps_.back().stage;
    before.out_pitch = round_up(before.width, values_in_vector(*kernels_)) * bytes;
    before.padded_out = step.stage.padded_in = true;
    step.stage.in_pitch = before.out_pitch;
    step.stage.in_leg = before.rows / radix * before.out_pitch;
  }
  steps_.push_back(step);
  cycles_ += butterflies_cycles(*kernels_, radix, width, count);
}

void Stockham::add_real_step(StageKernel kernel, Factors factors, std::int64_t rows, std::int64_t width,
                             std::int64_t in_width, std::int64_t out_width) {
  const std::int64_t bytes = value_bytes(*kernels_);
  steps_.push_back(
      {.kernel = kernel,
       .stage = {.rows = rows, .width = width, .in_pitch = in_width * bytes, .out_pitch = out_width * bytes},
       .factors = factors});
  cycles_ +=
      stage_cycles +
      real_step_cycles * static_cast<double>(rows * (divide_up(width, values_in_vector(*kernels_)) + 2)) +
      cache_cycles(rows * width * bytes, 3 * rows * width * bytes);
}

Table Stockham::table_for(const Step& step) const {
  const std::int64_t width = step.stage.width;
  if (step.factors == Factors::untangling || step.factors == Factors::tangling)
    return untangling_factors(*kernels_, 2 * width, step.factors == Factors::untangling);
  Table table(*kernels_);
  if (step.factors == Factors::roots) {
    const UnitRoots roots(width);
    for (std::int64_t first = 0; first < width; first += kernels_->bundle.lanes) {
      for (std::int64_t leg = 1; leg <= width / 2; ++leg)
        table.append_packed([&](int line) { return roots(leg * (first + line)); });
    }
  } else if (step.factors == Factors::twiddles) {
    const UnitRoots roots(width * step.radix);
    const int per_vector = values_in_vector(*kernels_);
    table.reserve(2 * round_up(width, per_vector) * (step.radix - 1));
    std::vector<Exact> twiddles(per_vector);
    for (std::int64_t first = 0; first < width; first += per_vector) {
      for (int leg = 1; leg < step.radix; ++leg) {
        for (int lane = 0; lane < per_vector; ++lane) twiddles[lane] = roots(leg * (first + lane));
        for (const Exact twiddle : twiddles) table.append({twiddle.real(), twiddle.real()});
        for (const Exact twiddle : twiddles) table.append({-twiddle.imag(), twiddle.imag()});
      }
    }
  }
  return table;
}

}  // namespace tilefly::cpu_fft
