// A single-precision value as three bf16 pieces that add up to it exactly. bf16 has the same range, so
// nothing needs scaling. Only Inf, NaN and values under about 2^-110 do not split.
#pragma once

#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/unpacked_tile.cuh"

namespace tilefly::kernels {

/// Makes any tiny value split.
inline constexpr float tiny_lift = 0x1p16F;

/// Has the compiler put the branch out of the way.
TILEFLY_DEVICE_INLINE bool seldom(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

/// Splits the values of a slab, and notes whether all of them could be. Odd values seldom come alone, so
/// after a slab that does not split it goes on in its next Mode, and after the last in the first.
class Splitter {
 public:
  using Pair = DepthPair<float>;

  /// What undoes the lifting of the pieces.
  [[nodiscard]] TILEFLY_DEVICE_INLINE float factor() const { return is_lifted() ? 1 / tiny_lift : 1; }

  /// Lifted, only a value that rounds to Inf fails. The pieces of a NaN are NaN, which is right.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool has_failed() const {
    return is_lifted() ? largest() == same_bits<float>(float_infinity_bits) : (remainders_ & low_half) != 0;
  }

  /// Whether it has failed, or the products of the pieces might overflow. They may do so where the true ones
  /// do not, or with the sign of a lesser piece.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is_unusual() const {
    // A large magnitude carries into its half's sign.
    constexpr unsigned large_exponent = 60;
    constexpr unsigned signs = 0x80008000;
    constexpr unsigned to_carry = signs - ((float_bias + large_exponent) << 7) * 0x10001;
    return ((((largest_ & ~signs) + to_carry) & signs) | (remainders_ & (is_lifted() ? 0 : low_half))) != 0;
  }

  /// `failed` is whether any of the threads that share the slab's scale has.
  TILEFLY_DEVICE_INLINE void end_slab(bool failed) {
    if (failed) mode_ = mode_ == with_infinities ? bare : mode_ + 1;
    remainders_ = 0;
    largest_ = 0;
  }

  /// Each word of pieces has a pair's first value in its low half.
  template <int Count>
  TILEFLY_DEVICE_INLINE void split(Pair (&pairs)[Count], unsigned (&pieces)[Count][bf16x6_pieces]) {
    if (seldom(is_lifted())) {
      split_lifted(pairs, pieces);
    } else {
      split_as_given(pairs, pieces);
    }
  }

 private:
  /// The last two multiply values by tiny_lift.
  enum Mode : int { bare, lifted, with_infinities };

  static constexpr unsigned low_half = 0xffff;

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is_lifted() const { return mode_ != bare; }

  template <int Count>
  TILEFLY_DEVICE_INLINE void split_lifted(Pair (&pairs)[Count], unsigned (&pieces)[Count][bf16x6_pieces]) {
    if (mode_ == with_infinities) return split_with_infinities(pairs, pieces);
    TILEFLY_UNROLL
    for (Pair& pair : pairs) pair = {pair.first * tiny_lift, pair.second * tiny_lift};
    split_as_given(pairs, pieces);
  }

  /// The last piece meets only the other value's first, which has that value's sign, and is 0 only if that
  /// is. So an Inf goes there, and its first piece is a 1 of its sign.
  template <int Count>
  TILEFLY_DEVICE_INLINE void split_with_infinities(Pair (&pairs)[Count],
                                                   unsigned (&pieces)[Count][bf16x6_pieces]) {
    const auto take_infinity = [](float& value) {
      const bool is_infinite = fabsf(value) == same_bits<float>(float_infinity_bits);
      const unsigned taken = is_infinite ? same_bits<unsigned>(value) : 0;
      value = is_infinite ? flip_sign(1.0F, taken & sign_bit) : value * tiny_lift;
      return taken;
    };
    unsigned infinities[Count];
    TILEFLY_UNROLL
    for (int index = 0; index < Count; ++index)
      infinities[index] = take_infinity(pairs[index].first) >> 16 | take_infinity(pairs[index].second);
    split_as_given(pairs, pieces);
    TILEFLY_UNROLL
    for (int index = 0; index < Count; ++index) pieces[index][bf16x6_pieces - 1] |= infinities[index];
  }

  template <int Count>
  TILEFLY_DEVICE_INLINE void split_as_given(const Pair (&pairs)[Count],
                                            unsigned (&pieces)[Count][bf16x6_pieces]) {
    TILEFLY_UNROLL
    for (int index = 0; index < Count; ++index) {
      Pair rest = pairs[index];
      TILEFLY_UNROLL
      for (int piece = 0; piece < bf16x6_pieces - 1; ++piece) {
        const unsigned word = pieces[index][piece] = to_bfloats(rest.first, rest.second);
        rest = {rest.first - same_bits<float>(word << 16), rest.second - same_bits<float>(word & ~low_half)};
      }
      // What is left is a bf16, unless the value does not split. Of Inf or NaN it is a NaN whose low bits are
      // set.
      const unsigned first = bits_of_result(rest.first);
      const unsigned second = bits_of_result(rest.second);
      pieces[index][bf16x6_pieces - 1] = pick_bytes(first, second, 0x7632);
      remainders_ |= first | second;
      largest_ = larger_bfloats(largest_, pieces[index][0]);
    }
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE float largest() const {
    return fmaxf(fabsf(same_bits<float>(largest_ << 16)), fabsf(same_bits<float>(largest_ & ~low_half)));
  }

  unsigned remainders_ = 0;
  unsigned largest_ = 0;  ///< Of the first pieces, in each half.
  int mode_ = bare;
};

}  // namespace tilefly::kernels
