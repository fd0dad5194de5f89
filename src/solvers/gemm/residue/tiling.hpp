// How a residue product is cut into parts that fit its workspace. A part's a is packed whole, and its b and c
// go through the workspace in strips of columns.
#pragma once

#include <string>

#include "kernels/gemm/residue_layout.cuh"
#include "solvers/gemm/parts.hpp"

namespace tilefly::residue {

class Tiling {
 public:
  explicit Tiling(ArrangedProduct problem);

  /// Makes the parts and strips smaller until they fit. False if even the smallest do not.
  bool fit(std::size_t bytes);

  [[nodiscard]] const ProductParts& parts() const { return parts_; }
  [[nodiscard]] std::int64_t strip_columns() const { return strip_columns_; }
  [[nodiscard]] std::size_t workspace_bytes() const { return offsets().end; }
  [[nodiscard]] std::string variant() const;

  /// Fills in what depends on the part and on its strip, but for the stage.
  void place(kernels::ResidueArguments& arguments, const kernels::Product& product, std::int64_t members,
             std::int64_t first_column, std::byte* workspace) const;

 private:
  /// The Decision comes first.
  struct Offsets {
    std::size_t a_summaries;
    std::size_t b_summaries;
    std::size_t a_panels;
    std::size_t b_panels;
    std::size_t residues;
    std::size_t end;
  };

  [[nodiscard]] Offsets offsets() const;
  [[nodiscard]] bool fit_strips(std::size_t bytes);
  [[nodiscard]] bool cut();

  ProductParts parts_;
  std::int64_t strip_columns_ = 0;
};

}  // namespace tilefly::residue
