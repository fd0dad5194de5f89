// How a thread of a tensor-core product turns several sums into outputs.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/update.cuh"

namespace tilefly::kernels {

/// `place(index)` is the output of each sum that is `wanted`.
template <class Value, int Count, class Wanted, class Place, class Epilogue>
TILEFLY_DEVICE_INLINE void store_sums(Value (&sums)[Count], Factors<Value> factors, Wanted wanted,
                                      Place place, const Epilogue& epilogue) {
  apply_factors(sums, factors, wanted, place, epilogue);
  if constexpr (Epilogue::is_plain && parts_of<Value> == 2) {
    if (reinterpret_cast<Uint64>(place(0)) % sizeof(Value) == 0) {
      TILEFLY_UNROLL
      for (int index = 0; index < Count; ++index) {
        if (wanted(index)) store_aligned(place(index), sums[index]);
      }
      return;
    }
  }
  store_results(sums, wanted, place, epilogue);
}

}  // namespace tilefly::kernels
