// The reference for products. It samples whole batches, and within one the crossings of some rows and
// columns.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/checked.hpp"
#include "cli/harness/data.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {
namespace {

/// Terms summed at a time: the rows and columns stay in cache, and long sums lose less.
constexpr std::int64_t chunk_terms = 128;

/// Some rows of a, or columns of b.
struct Vectors {
  RandomArray array;
  std::int64_t across;  ///< The stride from one to the next,
  std::int64_t along;   ///< and from term to term.
  Indices indices;
  /// Doubles hold the data exactly, and load faster than long doubles.
  std::vector<std::complex<double>> chunk{};

  void load(std::int64_t offset, std::int64_t first_term, std::int64_t terms) {
    chunk.clear();
    for (const std::int64_t index : indices) {
      for (std::int64_t term = first_term; term < first_term + terms; ++term) {
        const Value value = array.read(offset + index * across + term * along);
        chunk.emplace_back(static_cast<double>(value.re), static_cast<double>(value.im));
      }
    }
  }
};

Value dot(const std::complex<double>* left, const std::complex<double>* right, std::int64_t terms,
          bool complex) {
  const auto widen = [](std::complex<double> value) { return Value{.re = value.real(), .im = value.imag()}; };
  Value sum;
  if (complex) {
    for (std::int64_t term = 0; term < terms; ++term) sum = sum + widen(left[term]) * widen(right[term]);
  } else {
    for (std::int64_t term = 0; term < terms; ++term) sum.re += widen(left[term]).re * right[term].real();
  }
  return sum;
}

/// Row by row.
std::vector<Value> crossings(Vectors& rows, std::int64_t a_offset, Vectors& columns, std::int64_t b_offset,
                             std::int64_t k) {
  const bool complex = is_complex(type_of(rows.array.view()));
  const std::size_t width = columns.indices.size();
  std::vector<Value> sums(rows.indices.size() * width);
  for (std::int64_t first = 0; first < k; first += chunk_terms) {
    const std::int64_t terms = std::min(chunk_terms, k - first);
    rows.load(a_offset, first, terms);
    columns.load(b_offset, first, terms);
    for (std::size_t slot = 0; slot < sums.size(); ++slot) {
      sums[slot] = sums[slot] + dot(&rows.chunk[slot / width * terms], &columns.chunk[slot % width * terms],
                                    terms, complex);
    }
  }
  return sums;
}

Value read_scalar(const Call& call, std::size_t operand) {
  std::array<std::byte, 2 * sizeof(double)> stored{};
  store_scalar(call, operand, stored.data());
  Value value = load(type_of(call.inputs[operand]), stored.data());
  if ((call.inputs[operand].flags & TILEFLY_CONJUGATE) != 0) value.im = -value.im;
  return value;
}

/// How many rows and columns give `values` crossings, in as square a block as the matrix allows.
std::pair<std::int64_t, std::int64_t> block_for(std::int64_t m, std::int64_t n, std::int64_t values) {
  const auto side = static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(values))));
  const std::int64_t rows = std::min(m, std::max(side, divide_up(values, n)));
  return {rows, std::min(n, divide_up(values, rows))};
}

}  // namespace

Expected expected_product(const Call& call, int draw, const Sampling& sampling) {
  const tilefly_array& a = call.inputs[1];
  const tilefly_array& b = call.inputs[2];
  const tilefly_array& c = call.output;
  const int row = c.rank - 2;
  const int column = c.rank - 1;
  const std::int64_t k = a.shape[column];
  const std::int64_t batches = element_count(c) / (c.shape[row] * c.shape[column]);
  std::vector<int> loops(row);
  std::iota(loops.begin(), loops.end(), 0);

  const double affordable =
      std::min(sampling.work / static_cast<double>(k + 1), static_cast<double>(sampling.most_values));
  const std::int64_t values = std::max(least_sample, static_cast<std::int64_t>(affordable));
  const auto [height, width] =
      block_for(c.shape[row], c.shape[column], values / std::min<std::int64_t>(batches, 2));
  std::mt19937_64 random(draw);
  Vectors rows{.array = RandomArray(call, 1, draw),
               .across = a.stride[row],
               .along = a.stride[column],
               .indices = choose_indices(c.shape[row], height, random)};
  Vectors columns{.array = RandomArray(call, 2, draw),
                  .across = b.stride[column],
                  .along = b.stride[row],
                  .indices = choose_indices(c.shape[column], width, random)};
  const RandomArray old_c(call, call.inputs.size(), draw);
  const Value alpha = read_scalar(call, 0);
  const Value beta = read_scalar(call, 3);

  // The data's mean square is 1/3.
  Expected expected{.typical_size = std::sqrt(squared_magnitude(alpha) * static_cast<long double>(k) / 9 +
                                              squared_magnitude(beta) / 3)};
  const double work = static_cast<double>(height * width) * static_cast<double>(k + 1);
  const std::int64_t count = batches_to_sample(batches, work, height * width, sampling);
  for (const std::int64_t batch : choose_indices(batches, count, random)) {
    const std::vector<Value> sums =
        crossings(rows, batch_offset(a, loops, batch), columns, batch_offset(b, loops, batch), k);
    const std::int64_t start = batch_offset(c, loops, batch);
    auto sum = sums.begin();
    for (const std::int64_t i : rows.indices) {
      for (const std::int64_t j : columns.indices) {
        const std::int64_t offset = start + i * c.stride[row] + j * c.stride[column];
        expected.samples.push_back({.offset = offset, .value = alpha * *sum++ + beta * old_c.read(offset)});
      }
    }
  }
  return expected;
}

}  // namespace tilefly::harness
