// A product that is cut into parts, each of which is one round of launches on the same workspace.
#pragma once

#include <functional>
#include <string>

#include "solvers/gemm/arranged.hpp"

namespace tilefly {

struct ProductPart {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t members;
};

struct ProductParts {
  /// One part for each place along the batch axes that the kernels do not take. They take one if
  /// `with_batch`.
  ProductParts(ArrangedProduct whole, bool with_batch);

  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::string text() const;

  /// Whether the operand with this stride is the same for all the kernels' batch.
  [[nodiscard]] bool is_shared(std::int64_t BatchAxis::* stride) const {
    return batch.length > 1 && batch.*stride == 0;
  }

  /// Calls visit(the part's first product, the part). Parts after the first along k add to c.
  void for_each(const Run& run,
                const std::function<void(const kernels::Product&, const ProductPart&)>& visit) const;

  ArrangedProduct problem;  ///< With the batch axes that the host loops over.
  BatchAxis batch;          ///< The one that the kernels take.
  ProductPart largest;
};

/// Kernels count depth, tiles and blocks in 32 bits, and so no more than this.
inline constexpr std::int64_t most_kernel_count = 1 << 30;

}  // namespace tilefly
