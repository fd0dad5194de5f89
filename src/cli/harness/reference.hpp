// What a call should give on its random data, from the definitions, in long double.
#pragma once

#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "cli/harness/data.hpp"
#include "problem/text_call.hpp"

namespace tilefly::harness {

/// No error is measured on fewer outputs than this, unless the call has fewer.
inline constexpr std::int64_t least_sample = 1000;

/// How much of the output to compute. A sample always holds the first and the last index of every axis.
struct Sampling {
  double work = 0;  ///< In complex products, of about 5 ns each. Exceeded only to reach least_sample.
  std::int64_t most_values = std::numeric_limits<std::int64_t>::max();  ///< Limits the batches.
};

struct Sample {
  std::int64_t offset;  ///< In elements, from the output's `data`.
  Value value;          ///< Before `scale`.
};

struct Expected {
  std::vector<Sample> samples{};  ///< By rising offset.
  long double scale = 1;
  /// The size that a result has on average, before `scale`. A few samples may all be smaller by chance.
  long double typical_size = 0;
};

Expected expected_output(const Call& call, int draw, const Sampling& sampling);

/// The most relative L2 error that a sound algorithm has on this call.
double error_bound(const Call& call);

/// A relative L2 error, gathered value by value.
class ErrorSum {
 public:
  void add(Value got, Value wanted);

  /// Relative to the wanted values, or to values of `least_size` if that is more. NaN if any value was.
  [[nodiscard]] double relative(long double least_size = 0) const;

 private:
  long double error_ = 0;
  long double wanted_ = 0;
  std::int64_t count_ = 0;
};

// ---- For the references of each operation

using Indices = std::vector<std::int64_t>;

/// `count` different indices below `length` (or all of them), in rising order, with the first and the last.
Indices choose_indices(std::int64_t length, std::int64_t count, std::mt19937_64& random);

/// How many of `batches` to sample, if each takes `work` and gives `each` values.
std::int64_t batches_to_sample(std::int64_t batches, double work, std::int64_t each,
                               const Sampling& sampling);

/// Where batch number `batch` of `array` starts, counting row-major over `axes`.
std::int64_t batch_offset(const tilefly_array& array, const std::vector<int>& axes, std::int64_t batch);

/// By the reference of its operation, for a call without operands.
Expected expected_plain(const Call& call, const Draw& draw, const Sampling& sampling);

Expected expected_transform(const Call& call, const Draw& draw, const Sampling& sampling);
Expected expected_product(const Call& call, const Draw& draw, const Sampling& sampling);
Expected expected_convolution(const Call& call, const Draw& draw, const Sampling& sampling);
Expected expected_short_time(const Call& call, const Draw& draw, const Sampling& sampling);

/// The most terms that an output of a convolution has.
std::int64_t convolution_terms(const Call& call);

}  // namespace tilefly::harness
