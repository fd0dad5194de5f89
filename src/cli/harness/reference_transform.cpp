// The reference for transforms and copies. It samples whole batches, and within one the product of a set of
// indices for each axis, so that every partial sum serves many outputs.
#include <algorithm>
#include <cmath>

#include "base/checked.hpp"
#include "cli/harness/data.hpp"
#include "cli/harness/line_transform.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {
namespace {

/// The first index, the last, and one between.
constexpr std::int64_t fewest_indices = 3;

/// A transformed axis, and how many of its outputs are sampled.
struct SampledAxis {
  int axis;
  std::int64_t in_length;
  std::int64_t out_length;
  std::int64_t period;
  std::int64_t count;
};

/// In the order in which they are summed over, with the half spectrum of a real result last.
std::vector<SampledAxis> transformed_axes(const Call& call) {
  std::vector<SampledAxis> axes;
  for (int axis = 0; axis < call.output.rank; ++axis) {
    if (!call.transforms(axis)) continue;
    axes.push_back({.axis = axis,
                    .in_length = call.inputs[0].shape[axis],
                    .out_length = call.output.shape[axis],
                    .period = period_along(call, axis),
                    .count = call.output.shape[axis]});
  }
  const int halved = halved_axis(call);
  std::ranges::stable_partition(axes, [&](const SampledAxis& axis) { return axis.axis != halved; });
  return axes;
}

std::int64_t value_count(const std::vector<SampledAxis>& axes) {
  return checked_product(axes, &SampledAxis::count);
}

/// How many lines `axes[level]` has to transform in a batch.
double line_count(const std::vector<SampledAxis>& axes, std::size_t level) {
  double lines = 1;
  for (std::size_t other = 0; other < axes.size(); ++other) {
    if (other != level)
      lines *= static_cast<double>(other < level ? axes[other].count : axes[other].in_length);
  }
  return lines;
}

double batch_work(const std::vector<SampledAxis>& axes) {
  double work = 1;
  for (std::size_t level = 0; level < axes.size(); ++level) {
    work += line_count(axes, level) * FourierSums::work(axes[level].period, axes[level].count);
  }
  return work;
}

/// Thins out the earliest axes first, since every later sum then has less to do.
void thin_out(std::vector<SampledAxis>& axes, double work, std::int64_t least_values) {
  for (SampledAxis& axis : axes) {
    while (batch_work(axes) > work) {
      const std::int64_t needed = divide_up(least_values, value_count(axes) / axis.count);
      const std::int64_t fewer = std::max({axis.count / 2, fewest_indices, needed});
      if (fewer >= axis.count) break;
      axis.count = fewer;
    }
  }
}

/// Outputs from all over the axis if `work` allows a line that much. Otherwise they come from a few classes
/// modulo a factor of the period, which cost about two passes over the line each, whatever their size.
Indices choose_outputs(const SampledAxis& axis, double work, std::mt19937_64& random) {
  const auto affordable = static_cast<std::int64_t>(work / static_cast<double>(2 * axis.period));
  const std::int64_t classes = std::max(affordable, fewest_indices);
  if (classes >= axis.count || FourierSums::work(axis.period, axis.count) <= work) {
    return choose_indices(axis.out_length, axis.count, random);
  }
  std::int64_t modulus = 1;
  for (const std::int64_t factor : FourierSums::factors(axis.period)) {
    if (axis.out_length / (modulus * factor) * classes < axis.count) break;
    modulus *= factor;
  }
  // The classes of the first and of the last index are always among them.
  Indices residues = choose_indices(modulus, classes, random);
  const std::int64_t each = divide_up(axis.count, std::ssize(residues));
  if (std::ranges::count(residues, (axis.out_length - 1) % modulus) == 0) {
    residues.back() = (axis.out_length - 1) % modulus;
  }
  Indices outputs;
  for (const std::int64_t residue : residues) {
    for (const std::int64_t step :
         choose_indices(divide_up(axis.out_length - residue, modulus), each, random)) {
      outputs.push_back(residue + step * modulus);
    }
  }
  return outputs;
}

/// Where index `index` of a transformed axis is stored.
std::int64_t stored_offset(const Call& call, const tilefly_array& array, int axis, std::int64_t index) {
  const bool is_half_spectrum = axis == halved_axis(call) && is_complex(type_of(array));
  const bool centered = (array.flags & TILEFLY_CENTERED) != 0 && !is_half_spectrum;
  const std::int64_t length = array.shape[axis];
  return (centered ? (index + length / 2) % length : index) * array.stride[axis];
}

/// The sampled outputs of any one batch.
class BatchSums {
 public:
  BatchSums(const Call& call, const Draw& draw, const std::vector<SampledAxis>& axes, double work,
            std::mt19937_64& random)
      : input_(call, 0, draw) {
    for (const SampledAxis& axis : axes) {
      const Indices outputs = choose_outputs(axis, work / line_count(axes, levels_.size()), random);
      const tilefly_array& in = input_.view();
      levels_.push_back({.transform = LineTransform(call, axis.axis, outputs),
                         .period = axis.period,
                         .length = axis.in_length,
                         .stride = in.stride[axis.axis],
                         .first_offset = stored_offset(call, in, axis.axis, 0),
                         .lines = std::vector<Value>(offsets_.size() * axis.period)});
      Indices longer;
      for (const std::int64_t offset : offsets_) {
        for (const std::int64_t k : outputs)
          longer.push_back(offset + stored_offset(call, call.output, axis.axis, k));
      }
      offsets_ = std::move(longer);
    }
    values_.resize(offsets_.size());
  }

  void append(std::int64_t in_offset, std::int64_t out_offset, std::vector<Sample>& samples) {
    transform(levels_.size(), in_offset, values_.data(), 1);
    for (std::size_t slot = 0; slot < values_.size(); ++slot) {
      samples.push_back({.offset = out_offset + offsets_[slot], .value = values_[slot]});
    }
  }

 private:
  struct Level {
    LineTransform transform;
    std::int64_t period;
    std::int64_t length;
    std::int64_t stride;
    std::int64_t first_offset;
    std::vector<Value> lines;  ///< One of the period's length for each output of the earlier levels.
  };

  /// Transforms the slice at `offset` along the first `depth` axes, and writes its outputs `spacing` apart.
  void transform(std::size_t depth, std::int64_t offset, Value* results, std::int64_t spacing) {
    if (depth == 0) {
      *results = input_.read(offset);
      return;
    }
    Level& level = levels_[depth - 1];
    for (std::int64_t j = 0, place = level.first_offset; j < level.length; ++j) {
      transform(depth - 1, offset + place, &level.lines[j], level.period);
      place = place == (level.length - 1) * level.stride ? 0 : place + level.stride;
    }
    for (std::size_t start = 0; start < level.lines.size(); start += level.period) {
      for (const Value& value : level.transform(&level.lines[start])) {
        *results = value;
        results += spacing;
      }
    }
  }

  RandomArray input_;
  std::vector<Level> levels_;
  Indices offsets_{0};
  std::vector<Value> values_;
};

long double scale_of(const Call& call, long double period) {
  if (const std::optional<double> scale = given_scale(call)) return *scale;
  const auto& transform = call.as<TransformParameters>();
  const std::int32_t norm = transform.norm & ~(TILEFLY_ORTHOGONALIZE | TILEFLY_NO_ORTHOGONALIZE);
  if (norm == TILEFLY_NORM_ORTHO) return 1 / std::sqrt(period);
  return norm == (transform.inverse ? TILEFLY_NORM_BACKWARD : TILEFLY_NORM_FORWARD) ? 1 / period : 1;
}

}  // namespace

Expected expected_transform(const Call& call, const Draw& draw, const Sampling& sampling) {
  std::vector<int> loops;
  std::int64_t batches = 1;
  for (int axis = 0; axis < call.output.rank; ++axis) {
    if (call.transforms(axis)) continue;
    loops.push_back(axis);
    batches *= call.output.shape[axis];
  }
  std::vector<SampledAxis> axes = transformed_axes(call);
  const std::int64_t fewest_batches = std::min<std::int64_t>(batches, 2);
  const double work = sampling.work / static_cast<double>(fewest_batches);
  thin_out(axes, work, least_sample / fewest_batches);

  long double period = 1;
  for (const SampledAxis& axis : axes) period *= static_cast<long double>(axis.period);
  // The data's mean square is 1/3.
  Expected expected{.scale = scale_of(call, period), .typical_size = std::sqrt(period / 3)};

  std::mt19937_64 random(draw.number);
  BatchSums sums(call, draw, axes, work, random);
  const std::int64_t count = batches_to_sample(batches, batch_work(axes), value_count(axes), sampling);
  for (const std::int64_t batch : choose_indices(batches, count, random)) {
    sums.append(batch_offset(call.inputs[0], loops, batch), batch_offset(call.output, loops, batch),
                expected.samples);
  }
  return expected;
}

}  // namespace tilefly::harness
