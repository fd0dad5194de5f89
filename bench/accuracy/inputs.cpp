#include "inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <utility>

#include "base/format.hpp"

namespace tilefly::accuracy {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Over any length here, its multiples visit every index once.
constexpr std::int64_t large_prime = 2'147'483'647;

double normal(Place& place) { return place.normal(); }

Draw scaled(double factor) {
  return [=](Place& place) { return factor * place.uniform(); };
}

/// `value` in a share of the places.
Draw sprinkled(double value, double share) {
  return [=](Place& place) { return std::abs(place.uniform()) < share ? value : place.uniform(); };
}

Draw integers_up_to(double largest) {
  return [=](Place& place) { return static_cast<double>(static_cast<int>((largest + 1) * place.uniform())); };
}

/// Real in a complex type too.
template <class Entry>
Draw real_only(Entry entry) {
  return [entry = std::move(entry)](Place& place) { return place.part == 0 ? entry(place) : 0.0; };
}

template <class Function>
std::vector<double> tabulated(std::int64_t count, const Function& function) {
  std::vector<double> values(count);
  for (std::int64_t index = 0; index < count; ++index) values[index] = function(static_cast<double>(index));
  return values;
}

/// Normal numbers times `size` of a coordinate of their place, which is under `count`.
template <class Coordinate, class Size>
Draw enveloped(std::int64_t count, Coordinate coordinate, const Size& size) {
  return [coordinate, sizes = tabulated(count, size)](Place& place) {
    return sizes[coordinate(place)] * place.normal();
  };
}

/// exp(-d^2 / (2 width^2)) for the distance d between two of the points.
Draw gaussian_kernel(std::vector<std::array<double, 2>> points, double width) {
  return real_only([points = std::move(points), width](const Place& place) {
    const double across = points[place.line][0] - points[place.index][0];
    const double down = points[place.line][1] - points[place.index][1];
    const double exponent = (across * across + down * down) / (-2 * width * width);
    // exp is slow to find that it underflows.
    return exponent < -746 ? 0 : std::exp(exponent);
  });
}

/// Real types get the Hartley transform, which is orthogonal too.
Draw fourier_matrix(DType type, std::int64_t length) {
  const double step = -2 * std::numbers::pi / static_cast<double>(length);
  const double real_share = is_complex(type) ? 0 : 1;
  const std::array parts{
      tabulated(length,
                [&](double turn) { return std::cos(step * turn) - real_share * std::sin(step * turn); }),
      tabulated(length, [&](double turn) { return std::sin(step * turn); })};
  return [=](Place& place) { return parts[place.part][place.line * place.index % length]; };
}

void add_strains_on_arithmetic(std::vector<Input>& all, DType type) {
  const Draw positive = [](Place& place) { return std::abs(place.uniform()); };
  const auto near_one = [](Place& place) { return 1 + 0x1p-12 * place.uniform(); };
  const Draw alternating = [=](Place& place) { return (place.index % 2 == 0 ? 1 : -1) * near_one(place); };
  all.push_back({"signed", scaled(1), scaled(1)});
  all.push_back({"all positive", positive, positive});
  all.push_back({"cancelling", near_one, alternating});
  all.push_back({"sparse (97% zeros)", sprinkled(0, 0.97), sprinkled(0, 0.97)});
  for (const int octaves : {10, 30, 60, 100}) {
    const Draw spread = [=](Place& place) {
      const double size = std::exp2(place.uniform() * octaves / 2);
      return size * place.uniform();
    };
    all.push_back({format("spread over 2^{}", octaves), spread, spread});
  }
  const double least_normal =
      is_double(type) ? std::numeric_limits<double>::min() : double{std::numeric_limits<float>::min()};
  const Draw tiny = scaled(0x1p-6 * std::sqrt(least_normal));
  all.push_back({"subnormal inputs", scaled(0x1p-4 * least_normal), scaled(0x1p-26 / least_normal)});
  all.push_back({"subnormal results", tiny, tiny});
  all.push_back({"times 1e12", scaled(1e12), scaled(1e12)});
}

void add_non_finite(std::vector<Input>& all) {
  const Draw every_64th_row = [](Place& place) {
    return place.line % 64 == 0 && place.index == place.line / 64 ? not_a_number : place.uniform();
  };
  const Draw only_nan = [](Place& /*place*/) { return not_a_number; };
  all.push_back({"some Inf", sprinkled(infinity, 2e-5), sprinkled(-infinity, 2e-5)});
  all.push_back({"Inf at 1%", sprinkled(infinity, 0.01), sprinkled(infinity, 0.01)});
  all.push_back({"some NaN", sprinkled(not_a_number, 2e-5), sprinkled(not_a_number, 2e-5)});
  all.push_back({"NaN at 1e-6", sprinkled(not_a_number, 1e-6), sprinkled(not_a_number, 1e-6)});
  all.push_back({"NaN in every 64th row", every_64th_row, scaled(1)});
  all.push_back({"all NaN", only_nan, only_nan});
}

void add_exact(std::vector<Input>& all, DType type, std::int64_t k) {
  const auto one_at = [](bool is_there) { return is_there ? 1.0 : 0.0; };
  const Draw permutation =
      real_only([=](const Place& place) { return one_at(place.index == place.line * large_prime % k); });
  const Draw one_hot =
      real_only([=](const Place& place) { return one_at(place.index == place.line * place.line % k); });
  all.push_back({.name = "permutation", .a = permutation, .b = normal, .is_exact = true});
  all.push_back({.name = "one-hot columns", .a = normal, .b = one_hot, .is_exact = true});
  all.push_back(
      {.name = "small integers", .a = integers_up_to(15), .b = integers_up_to(15), .is_exact = true});
  const Draw samples = integers_up_to(32767);
  all.push_back({.name = "16-bit samples", .a = samples, .b = samples, .is_exact = is_double(type)});
}

/// No matrix has a side over `side`.
void add_structured(std::vector<Input>& all, std::int64_t side, std::int64_t k) {
  const auto line = [](const Place& place) { return place.line; };
  const auto index = [](const Place& place) { return place.index; };
  const auto off_diagonal = [](const Place& place) { return std::abs(place.line - place.index); };
  const auto falling = [](double decades, std::int64_t length) {
    return [=](double at) { return std::pow(10.0, -decades * at / static_cast<double>(length)); };
  };
  // Sorted by kinetic energy, which in three dimensions grows as the index to the power 2/3.
  const Draw plane_waves = enveloped(k, index, [&](double at) {
    return std::pow(10.0, -5 * std::pow(at / static_cast<double>(k), 2.0 / 3));
  });
  // The identity plus a small skew-Hermitian matrix.
  const Draw rotation = [](Place& place) {
    if (place.line == place.index) return place.part == 0 ? 1.0 : 0.0;
    if (place.line < place.index) return 1e-4 * place.normal();
    return (place.part == 0 ? -1e-4 : 1e-4) * place.mirrored().normal();
  };
  const Draw banded =
      enveloped(side, off_diagonal, [](double distance) { return distance <= 32 ? 1.0 : 0.0; });
  const Draw decaying =
      enveloped(side, off_diagonal, [](double distance) { return std::exp(-distance / 16); });
  all.push_back({"plane-wave overlaps", plane_waves, plane_waves});
  all.push_back({"near-identity rotation", normal, rotation});
  all.push_back({"Gram matrix", normal});
  all.push_back({"banded", banded, banded});
  all.push_back({"exponentially decaying", decaying, decaying});
  all.push_back({"graded rows", enveloped(side, line, falling(12, side)), normal});
  // a's columns fall as b's rows rise, so all terms are of one size.
  all.push_back(
      {"graded inner dimension", enveloped(k, index, falling(12, k)), enveloped(k, index, falling(-12, k))});
  // Pivoting keeps L's entries under 1, and those of U grow slowly with the step.
  const Draw upper = enveloped(k, index, [](double step) { return std::sqrt(1 + step / 16); });
  all.push_back({.name = "LU update", .a = scaled(1), .b = upper, .subtracts = true});
}

void add_kernel_matrices(std::vector<Input>& all, DType type, std::int64_t side, std::int64_t k) {
  // The divisor is the mean of a row's sum.
  constexpr double logit_deviation = 5;
  const double sum = static_cast<double>(k) * std::exp(logit_deviation * logit_deviation / 2);
  const Draw softmax =
      real_only([=](Place& place) { return std::exp(logit_deviation * place.normal()) / sum; });
  const Draw rectified = [](Place& place) { return std::max(place.normal(), 0.0); };
  std::vector<std::array<double, 2>> sorted;
  std::vector<std::array<double, 2>> scattered;
  for (std::int64_t point = 0; point < side; ++point) {
    Place place(0, point, 0, 0);
    sorted.push_back({static_cast<double>(point) / static_cast<double>(side), 0});
    scattered.push_back({place.uniform(), place.uniform()});
  }
  all.push_back({"softmax times ReLU", softmax, rectified});
  all.push_back({"Gaussian kernel of sorted points", gaussian_kernel(sorted, 0.02)});
  all.push_back({"Gaussian kernel of scattered points", gaussian_kernel(scattered, 0.1)});
  all.push_back({"DFT times its conjugate", fourier_matrix(type, k)});
}

}  // namespace

Input normal_input() { return {.name = "normal", .a = normal, .b = normal}; }

std::vector<Input> all_inputs(DType type, std::int64_t m, std::int64_t n, std::int64_t k) {
  const std::int64_t side = std::max({m, n, k});
  std::vector<Input> all{normal_input()};
  add_strains_on_arithmetic(all, type);
  add_structured(all, side, k);
  add_kernel_matrices(all, type, side, k);
  add_exact(all, type, k);
  add_non_finite(all);
  return all;
}

}  // namespace tilefly::accuracy
