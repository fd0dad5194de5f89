// The epilogue of a product whose c has a fused function or narrow storage.
#pragma once

#include "kernels/copy/operand.cuh"

namespace tilefly::kernels {

/// Kernels address c as an array of values at Bindings::out, which need not be there. Only the offset counts.
template <class Store, Storage Stored>
struct FusedStore {
  using Output = typename Store::Value;
  static constexpr bool is_plain = false;

  /// Whether the function only changes each value on its way to its own place in c. A kernel may then store
  /// `mapped` values in its own way. Outputs along an axis of c that has stride 1 may differ in their
  /// `term_of_row`, but those across it do not.
  static constexpr bool maps_in_place = requires { Store::mapped; };

  const Bindings& bindings;

  TILEFLY_DEVICE_INLINE Output term_of_row(const Output* place) const {
    return Store::term_of_row(bindings, static_cast<typename Store::Index>(offset_of(place)));
  }

  TILEFLY_DEVICE_INLINE Output mapped(Output result, Output term, const Output* place) const {
    return Store::mapped(bindings, result, term, static_cast<typename Store::Index>(offset_of(place)));
  }

  TILEFLY_DEVICE_INLINE Output old(const Output* place) const {
    return load_stored<Output>(Stored, bindings.out, offset_of(place));
  }

  TILEFLY_DEVICE_INLINE void store(Output result, const Output* place) const {
    Store::template store<false, false>(bindings, result,
                                        static_cast<typename Store::Index>(offset_of(place)));
  }

  TILEFLY_DEVICE_INLINE Int64 offset_of(const Output* place) const {
    return place - static_cast<const Output*>(bindings.out);
  }
};

}  // namespace tilefly::kernels
