// Each cosine, sine, Hartley and half-complex transform, as the real part of a complex transform of weighted,
// reordered values, whose results are weighted and reordered too.
#pragma once

#include <cstdint>

#include "problem/fft_problem.hpp"
#include "solvers/fft/steps.hpp"

namespace tilefly {

struct RealKindMaps {
  Terms load;   ///< Each input of the complex transform, from one real input.
  Terms store;  ///< Each real output, as the real part of one weighted result.
};

RealKindMaps real_kind_maps(RealKind kind, std::int64_t n, bool orthogonalize);

/// Of the complex transform.
inline std::int64_t complex_length(RealKind kind, std::int64_t n) {
  return kind == RealKind::dct1 || kind == RealKind::dst1 ? period_of(kind, n) : n;
}

inline Term unchanged_term(std::int64_t index) { return {.source = index}; }

/// How often index j of a half spectrum appears in the whole, of length n.
inline long double spectrum_multiplicity(std::int64_t j, std::int64_t n) {
  return j == 0 || 2 * j == n ? 1 : 2;
}

}  // namespace tilefly
