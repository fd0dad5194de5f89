// The errors of single-precision products, entry by entry, on seeded inputs that strain them. It prints the
// table in docs/accuracy.md, and fails if a solver of ours breaks its bound.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <limits>
#include <random>
#include <string>
#include <tilefly/tilefly.hpp>
#include <vector>

#include "base/format.hpp"

namespace tilefly {
namespace {

// A shape that every solver takes.
constexpr std::int64_t rows = 256;
constexpr std::int64_t columns = 128;
constexpr std::int64_t depth = 4096;

constexpr double roundoff = 0x1p-24;
/// What the sum may lose where its terms are subnormal.
constexpr double underflow = depth * 0x1p-149;

struct Method {
  const char* solver;
  double bound;  ///< In roundoffs of |A| |B|.
};

constexpr double split_bound = 64 + depth / 32.0;
constexpr std::array methods{Method{"cublas", std::numeric_limits<double>::infinity()},
                             Method{"split", split_bound}, Method{"split-mma", split_bound},
                             Method{"fitted", depth}};

/// Draws the entry at an index along the depth. It is given a source of numbers from (-1, 1).
using Draw = std::function<double(std::int64_t index, const std::function<double()>& random)>;

struct Input {
  std::string name;
  Draw a;
  Draw b;
};

Draw scaled(double factor) {
  return [=](std::int64_t, const auto& random) { return factor * random(); };
}

/// `value` in a share of the places.
Draw sprinkled(double value, double share) {
  return [=](std::int64_t, const auto& random) { return std::abs(random()) < share ? value : random(); };
}

std::vector<Input> inputs() {
  const Draw positive = [](std::int64_t, const auto& random) { return std::abs(random()); };
  const Draw near_one = [](std::int64_t, const auto& random) { return 1 + 0x1p-12 * random(); };
  const Draw alternating = [=](std::int64_t index, const auto& random) {
    return (index % 2 == 0 ? 1 : -1) * near_one(index, random);
  };
  std::vector<Input> all{{"signed", scaled(1), scaled(1)},
                         {"all positive", positive, positive},
                         {"cancelling", near_one, alternating},
                         {"sparse (97% zeros)", sprinkled(0, 0.97), sprinkled(0, 0.97)}};
  for (const int octaves : {10, 30, 60, 100}) {
    const Draw spread = [=](std::int64_t, const auto& random) {
      const double size = std::exp2(random() * octaves / 2);
      return size * random();
    };
    all.push_back({format("spread over 2^{}", octaves), spread, spread});
  }
  all.push_back({"subnormal inputs", scaled(0x1p-130), scaled(0x1p100)});
  all.push_back({"subnormal results", scaled(0x1p-70), scaled(0x1p-68)});
  all.push_back({"some Inf", sprinkled(INFINITY, 2e-5), sprinkled(-INFINITY, 2e-5)});
  all.push_back({"some NaN", sprinkled(NAN, 2e-5), sprinkled(NAN, 2e-5)});
  return all;
}

/// Lines along the depth.
std::vector<float> drawn(std::int64_t lines, const Draw& draw, std::uint64_t seed) {
  std::mt19937_64 bits(seed);
  const std::function<double()> random = [&] {
    return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-51 - 1;
  };
  std::vector<float> values(lines * depth);
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    values[index] = static_cast<float>(draw(index % depth, random));
  }
  return values;
}

struct Exact {
  double sum = 0;
  double magnitude = 0;  ///< The entry of |A| |B|.
};

std::vector<Exact> exact_product(const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<Exact> product(rows * columns);
  for (std::int64_t entry = 0; entry < rows * columns; ++entry) {
    for (std::int64_t index = 0; index < depth; ++index) {
      const double term = double{a[entry / columns * depth + index]} * b[entry % columns * depth + index];
      product[entry].sum += term;
      product[entry].magnitude += std::abs(term);
    }
  }
  return product;
}

struct Errors {
  double largest = 0;
  double root_mean_square = 0;
};

/// An entry that is not Inf or NaN just as the exact one is has an infinite error.
Errors errors_of(const std::vector<float>& c, const std::vector<Exact>& exact) {
  Errors errors;
  for (std::size_t entry = 0; entry < c.size(); ++entry) {
    const auto [sum, magnitude] = exact[entry];
    double error = std::abs(c[entry] - sum) / (roundoff * magnitude + underflow);
    if (std::isnan(error))
      error = c[entry] == sum || (std::isnan(c[entry]) && std::isnan(sum)) ? 0 : INFINITY;
    errors.largest = std::max(errors.largest, error);
    errors.root_mean_square += error * error;
  }
  errors.root_mean_square = std::sqrt(errors.root_mean_square / static_cast<double>(c.size()));
  return errors;
}

/// Prints a row of the table, and returns whether every bound held.
bool study(const Input& input) {
  const std::vector<float> a = drawn(rows, input.a, 1);
  const std::vector<float> b = drawn(columns, input.b, 2);
  const std::vector<Exact> exact = exact_product(a, b);
  bool held = true;
  std::cout << "| " << input.name << " |";
  for (const Method& method : methods) {
    std::vector<float> c(exact.size(), NAN);
    Options options{};
    options.backend = TILEFLY_BACKEND_GPU;
    options.solver = method.solver;
    try {
      matmul(view(a, {rows, depth}), view(b, {columns, depth}).transposed(), view(c, {rows, columns}),
             options);
    } catch (const Error& error) {
      if (error.status() != TILEFLY_UNSUPPORTED) throw;
      std::cout << " - |";
      continue;
    }
    const Errors errors = errors_of(c, exact);
    std::cout << format(" {:.2f} ({:.3f}) |", errors.largest, errors.root_mean_square);
    held = held && errors.largest <= method.bound;
  }
  std::cout << '\n';
  return held;
}

}  // namespace
}  // namespace tilefly

int main() try {
  std::cout << "| Input |";
  for (const auto& method : tilefly::methods) std::cout << " `" << method.solver << "` |";
  std::cout << "\n|---|---|---|---|---|\n";
  bool held = true;
  for (const auto& input : tilefly::inputs()) held = tilefly::study(input) && held;
  if (!held) std::cerr << "accuracy_study: an error is over its bound\n";
  return held ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "accuracy_study: " << error.what() << '\n';
  return 1;
}
