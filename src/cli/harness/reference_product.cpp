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
constexpr std::size_t chunk_terms = 128;

/// The real or the imaginary parts of so many terms, which doubles hold exactly.
using Chunk = std::array<double, chunk_terms>;

/// Some rows of a, or columns of b.
struct Vectors {
  RandomArray array;
  std::int64_t across;  ///< The stride from one to the next,
  std::int64_t along;   ///< and from term to term.
  Indices indices;
  std::int64_t offset = 0;      ///< Of the batch's member.
  std::vector<Chunk> chunks{};  ///< Each vector's parts in turn, and zeros after the last term.

  void load(std::int64_t first_term, std::size_t terms) {
    const int parts = parts_of(type_of(array.view()));
    chunks.resize(indices.size() * parts);
    auto chunk = chunks.begin();
    for (const std::int64_t index : indices) {
      const std::int64_t first = array.extent().before + offset + index * across + first_term * along;
      for (int part = 0; part < parts; ++part, ++chunk) {
        array.reals().gather(first * parts + part, along * parts, std::span(*chunk).first(terms));
        std::ranges::fill(std::span(*chunk).subspan(terms), 0);
      }
    }
  }

  [[nodiscard]] long double imaginary_sign() const {
    return (array.view().flags & TILEFLY_CONJUGATE) != 0 ? -1 : 1;
  }
};

/// In four sums, since each addition waits for the one before.
template <class Wide>
long double dot(const Chunk& left, const Chunk& right) {
  Wide first = 0;
  Wide second = 0;
  Wide third = 0;
  Wide fourth = 0;
  for (std::size_t term = 0; term < chunk_terms; term += 4) {
    first += Wide{left[term]} * right[term];
    second += Wide{left[term + 1]} * right[term + 1];
    third += Wide{left[term + 2]} * right[term + 2];
    fourth += Wide{left[term + 3]} * right[term + 3];
  }
  return first + second + third + fourth;
}

/// Adds `times` the terms from `begin` to `end` to the sums, which go row by row.
void add_terms(Vectors& rows, Vectors& columns, std::int64_t begin, std::int64_t end, std::int64_t times,
               std::vector<Value>& sums) {
  const DType type = type_of(rows.array.view());
  const auto wide_dot = is_double(type) ? dot<long double> : dot<double>;
  const long double row_sign = rows.imaginary_sign();
  const long double column_sign = columns.imaginary_sign();
  const auto parts = static_cast<std::size_t>(parts_of(type));
  for (std::int64_t first = begin; first < end && times > 0; first += chunk_terms) {
    const std::size_t terms = std::min(chunk_terms, static_cast<std::size_t>(end - first));
    rows.load(first, terms);
    columns.load(first, terms);
    auto sum = sums.begin();
    for (std::size_t row = 0; row < rows.chunks.size(); row += parts) {
      for (std::size_t column = 0; column < columns.chunks.size(); column += parts, ++sum) {
        const auto product = [&](std::size_t left, std::size_t right) {
          return wide_dot(rows.chunks[row + left], columns.chunks[column + right]);
        };
        Value more{.re = product(0, 0)};
        if (is_complex(type)) {
          more.re -= row_sign * column_sign * product(1, 1);
          more.im = column_sign * product(0, 1) + row_sign * product(1, 0);
        }
        *sum = *sum + more * static_cast<long double>(times);
      }
    }
  }
}

/// Whatever the strides, the terms repeat with the random numbers' period.
std::vector<Value> crossings(Vectors& rows, Vectors& columns, std::int64_t k) {
  std::vector<Value> sums(rows.indices.size() * columns.indices.size());
  add_terms(rows, columns, 0, k % random_period, k / random_period + 1, sums);
  add_terms(rows, columns, k % random_period, random_period, k / random_period, sums);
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

Expected expected_product(const Call& call, const Draw& draw, const Sampling& sampling) {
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
  std::mt19937_64 random(draw.number);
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
    rows.offset = batch_offset(a, loops, batch);
    columns.offset = batch_offset(b, loops, batch);
    const std::vector<Value> sums = crossings(rows, columns, k);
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
