// A sample of a product's entries, summed in twice double precision, and the errors of a result against it.
#pragma once

#include <cstdint>
#include <vector>

#include "arrays.hpp"
#include "problem/call.hpp"

namespace tilefly::accuracy {

struct ExactEntry {
  std::int64_t offset = 0;  ///< From c's `data`.
  harness::Value value{};
  long double magnitude = 0;  ///< The entry of |alpha| |A| |B| + |beta| |C|.
};

/// Where some rows cross some columns, in a few members of the batch. They include the corners, the
/// diagonal's neighbourhood, and lines that hold Inf or NaN.
std::vector<ExactEntry> exact_sample(const Call& call, const HostArray& a, const HostArray& b,
                                     const HostArray& old_c);

/// In roundoffs of each entry's magnitude. Of a complex entry, the worse part counts.
struct Errors {
  double largest = 0;
  double root_mean_square = 0;  ///< Over the finite entries that have any terms.
};

/// An entry that is not Inf or NaN just as the exact one is has an infinite error. In a complex entry, either
/// may stand for the other.
Errors errors_of(const HostArray& c, const std::vector<ExactEntry>& sample, std::int64_t k);

}  // namespace tilefly::accuracy
