#include "reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "base/cpus.hpp"
#include "base/threads.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::accuracy {
namespace {

using harness::Indices;
using harness::Value;

// The sample of lines is so many runs of neighbours. Rows and columns of equal number get the same ones.
constexpr std::int64_t sampled_runs = 22;
constexpr std::int64_t run_length = 3;
constexpr std::size_t sampled_non_finite_lines = 4;
constexpr std::int64_t sampled_members = 3;

/// Each line's largest entry is scaled to this power of two, so that no rounding error that matters
/// underflows.
constexpr int scaled_exponent = 400;

Indices sample_of_lines(std::int64_t length, const Indices& non_finite) {
  std::mt19937_64 random(1);
  Indices lines(non_finite);
  lines.resize(std::min(lines.size(), sampled_non_finite_lines));
  for (const std::int64_t first : harness::choose_indices(length, sampled_runs, random)) {
    for (std::int64_t step = 0; step < run_length; ++step) lines.push_back((first + step) % length);
  }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return lines;
}

/// A row of a or a column of b, which is `scale` times these numbers.
struct Line {
  std::array<std::vector<double>, 2> parts;  ///< The second is empty in a real type.
  std::vector<double> magnitudes;
  long double scale = 1;
};

Line line_of(const HostArray& array, std::int64_t first, std::int64_t stride, std::int64_t length) {
  const int parts = parts_of(type_of(array.view()));
  Line line;
  double largest = 0;
  for (int part = 0; part < parts; ++part) {
    const double sign = part == 1 && (array.view().flags & TILEFLY_CONJUGATE) != 0 ? -1 : 1;
    for (std::int64_t index = 0; index < length; ++index) {
      const double value = sign * array.part(first + index * stride, part);
      line.parts[part].push_back(value);
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
  }
  const int shift = largest > 0 ? scaled_exponent - std::ilogb(largest) : 0;
  line.scale = std::ldexp(1.0L, -shift);
  for (std::vector<double>& values : line.parts) {
    for (double& value : values) value = std::ldexp(value, shift);
  }
  for (std::int64_t index = 0; index < length; ++index)
    line.magnitudes.push_back(std::hypot(line.parts[0][index], parts == 2 ? line.parts[1][index] : 0));
  return line;
}

/// Ogita, Rump and Oishi's Dot2: the plain sum, and beside it the sum of all its rounding errors.
long double dot(const std::vector<double>& left, const std::vector<double>& right) {
  double sum = 0;
  double errors = 0;
  for (std::size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
    const double term = left[index] * right[index];
    const double next = sum + term;
    const double added = next - sum;
    errors += std::fma(left[index], right[index], -term) + ((sum - (next - added)) + (term - added));
    sum = next;
  }
  return std::isfinite(sum) ? static_cast<long double>(sum) + errors : sum;
}

long double magnitude_of(Value value) { return std::sqrt(harness::squared_magnitude(value)); }

/// As the call's type holds it.
Value scalar_of(const Call& call, std::size_t operand) {
  std::array<std::byte, 2 * sizeof(double)> stored{};
  harness::store_scalar(call, operand, stored.data());
  const Value value = harness::load(type_of(call.inputs[operand]), stored.data());
  return (call.inputs[operand].flags & TILEFLY_CONJUGATE) != 0 ? harness::conjugate(value) : value;
}

ExactEntry exact_entry(const Line& row, const Line& column, Value alpha, Value beta_c) {
  const Value sum{.re = dot(row.parts[0], column.parts[0]) - dot(row.parts[1], column.parts[1]),
                  .im = dot(row.parts[0], column.parts[1]) + dot(row.parts[1], column.parts[0])};
  const double magnitude =
      std::inner_product(row.magnitudes.begin(), row.magnitudes.end(), column.magnitudes.begin(), 0.0);
  const long double scale = row.scale * column.scale;
  // A real alpha must not turn Inf into NaN.
  return {.value = (alpha.im == 0 ? sum * alpha.re : sum * alpha) * scale + beta_c,
          .magnitude = magnitude_of(alpha) * magnitude * scale + magnitude_of(beta_c)};
}

bool is_finite(Value value) { return std::isfinite(value.re) && std::isfinite(value.im); }

}  // namespace

std::vector<ExactEntry> exact_sample(const Call& call, const HostArray& a, const HostArray& b,
                                     const HostArray& old_c) {
  const tilefly_array& c = call.output;
  const int down = c.rank - 2;
  const int across = c.rank - 1;
  const std::int64_t k = a.view().shape[across];
  const Indices rows = sample_of_lines(c.shape[down], a.non_finite_lines());
  const Indices columns = sample_of_lines(c.shape[across], b.non_finite_lines());
  const Value alpha = scalar_of(call, 0);
  const Value beta = scalar_of(call, 3);
  std::vector<int> loops(down);
  std::iota(loops.begin(), loops.end(), 0);
  const std::int64_t members = harness::element_count(c) / (c.shape[down] * c.shape[across]);
  std::mt19937_64 random(1);
  std::vector<ExactEntry> sample;
  for (const std::int64_t member : harness::choose_indices(members, sampled_members, random)) {
    const auto line_at = [&](const HostArray& array, std::int64_t line, int lines_axis, int depth_axis) {
      const tilefly_array& view = array.view();
      return line_of(array, harness::batch_offset(view, loops, member) + line * view.stride[lines_axis],
                     view.stride[depth_axis], k);
    };
    std::vector<Line> lines(rows.size() + columns.size());
    run_jobs(usable_cpus(), lines.size(), [&](std::size_t index) {
      lines[index] = index < rows.size() ? line_at(a, rows[index], down, across)
                                         : line_at(b, columns[index - rows.size()], across, down);
    });
    const std::size_t first = sample.size();
    sample.resize(first + rows.size() * columns.size());
    run_jobs(usable_cpus(), rows.size() * columns.size(), [&](std::size_t index) {
      const std::size_t row = index / columns.size();
      const std::size_t column = index % columns.size();
      const std::int64_t offset = harness::batch_offset(c, loops, member) + rows[row] * c.stride[down] +
                                  columns[column] * c.stride[across];
      sample[first + index] =
          exact_entry(lines[row], lines[rows.size() + column], alpha, beta * old_c.at(offset));
      sample[first + index].offset = offset;
    });
  }
  return sample;
}

Errors errors_of(const HostArray& c, const std::vector<ExactEntry>& sample, std::int64_t k) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const DType type = type_of(c.view());
  // What a sum may lose where its terms are subnormal.
  const long double underflow = static_cast<long double>(k + 1) * (is_double(type) ? 0x1p-1074L : 0x1p-149L);
  Errors errors;
  double counted = 0;
  for (const auto& [offset, value, magnitude] : sample) {
    const Value got = c.at(offset);
    if (!is_finite(value) || !is_finite(got)) {
      const bool is_alike = is_complex(type)
                                ? is_finite(got) == is_finite(value)
                                : got.re == value.re || (std::isnan(got.re) && std::isnan(value.re));
      if (!is_alike) errors.largest = infinity;
      continue;
    }
    const auto error =
        static_cast<double>(std::max(std::abs(got.re - value.re), std::abs(got.im - value.im)) /
                            (harness::unit_roundoff(type) * magnitude + underflow));
    errors.largest = std::max(errors.largest, error);
    errors.root_mean_square += error * error;
    if (magnitude > 0) ++counted;
  }
  errors.root_mean_square = std::sqrt(errors.root_mean_square / std::max(counted, 1.0));
  return errors;
}

}  // namespace tilefly::accuracy
