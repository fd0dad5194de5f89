// The 30 routines of level 3: nine families, in up to four types.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/dtype.hpp"

namespace tilefly::blas {

enum class Family : std::uint8_t { gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm };

constexpr bool is_hermitian(Family family) {
  return family == Family::hemm || family == Family::herk || family == Family::her2k;
}

constexpr bool has_two_factors(Family family) { return family == Family::syr2k || family == Family::her2k; }

/// Whatever the locale.
constexpr char upper_case(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// A row for each Family, and a column for each DType from f32 to c128.
inline constexpr auto fortran_names = std::to_array<const char*>({
    "sgemm_",  "dgemm_",  "cgemm_",  "zgemm_",   //
    "ssymm_",  "dsymm_",  "csymm_",  "zsymm_",   //
    nullptr,   nullptr,   "chemm_",  "zhemm_",   //
    "ssyrk_",  "dsyrk_",  "csyrk_",  "zsyrk_",   //
    nullptr,   nullptr,   "cherk_",  "zherk_",   //
    "ssyr2k_", "dsyr2k_", "csyr2k_", "zsyr2k_",  //
    nullptr,   nullptr,   "cher2k_", "zher2k_",  //
    "strmm_",  "dtrmm_",  "ctrmm_",  "ztrmm_",   //
    "strsm_",  "dtrsm_",  "ctrsm_",  "ztrsm_",   //
});

struct Routine {
  [[nodiscard]] constexpr std::size_t index() const {
    return 4 * static_cast<std::size_t>(family) + static_cast<std::size_t>(type) - 1;
  }
  [[nodiscard]] constexpr const char* fortran_name() const { return fortran_names[index()]; }

  Family family;
  DType type;
};

}  // namespace tilefly::blas
