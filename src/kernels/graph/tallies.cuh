// Tallies: a scatter's accumulators. They are unsigned words that start at 0 and take only integer atomic
// sums or maxima, so the order of the updates cannot matter.
//
// A tally has `count` of its `Word` for each destination, from `offset` in scratch memory. `encode` makes
// them of a value. If it is a scatter's last, `finish` gives the result from them and from the original
// element.
#pragma once

#include "kernels/graph/combine.cuh"
#include "kernels/graph/scratch.cuh"
#include "kernels/graph/words.cuh"

namespace tilefly::kernels {

enum class Merge : unsigned char { add, keep_greater };

template <class WordType, int Count, Merge How, Uint64 Offset>
struct Tally {
  using Word = WordType;
  static constexpr int count = Count;

  static TILEFLY_DEVICE_INLINE Word* words_of(const StepArguments& arguments, Uint64 destination) {
    return scratch_at<Word>(arguments, Offset) + destination * Count;
  }

  static TILEFLY_DEVICE_INLINE void merge(Word* address, Word word) {
    if (word == 0) return;
    if constexpr (How == Merge::add) {
      atomic_add(address, word);
    } else {
      atomic_max(address, word);
    }
  }
};

template <class Value>
using WordFor = Conditional<sizeof(Value) <= sizeof(unsigned), unsigned, Uint64>;

template <class Word>
inline constexpr Word top_bit = Word{1} << (sizeof(Word) * 8 - 1);

template <class Integer>
struct IntegerSum : Tally<WordFor<Integer>, 1, Merge::add, 0> {
  using Word = WordFor<Integer>;

  static TILEFLY_DEVICE_INLINE void encode(const StepArguments& /*arguments*/, Integer value,
                                           Uint64 /*destination*/, Word* words) {
    *words = static_cast<Word>(value);
  }

  static TILEFLY_DEVICE_INLINE Integer finish(const StepArguments& arguments, Integer original,
                                              Uint64 destination) {
    return Sum::apply(original, static_cast<Integer>(*IntegerSum::words_of(arguments, destination)));
  }
};

/// A minimum or a maximum, by keys that grow as values become more extreme. NaN has the greatest, and 0 is
/// that of no value that could win.
template <class Value, class Combine>
struct ExtremeKey : Tally<WordFor<Value>, 1, Merge::keep_greater, 0> {
  using Word = WordFor<Value>;
  static constexpr Word reversal = is_same_type<Combine, Minimum> ? ~Word{0} : 0;

  static TILEFLY_DEVICE_INLINE void encode(const StepArguments& /*arguments*/, Value value,
                                           Uint64 /*destination*/, Word* words) {
    const auto bits = with_bits_of<Word>(value);
    if constexpr (RealValue<Value>) {
      const Word key = (bits >= top_bit<Word> ? ~bits : bits ^ top_bit<Word>)^reversal;
      *words = operations::is_nan(value) ? ~Word{0} : key;
    } else {
      *words = bits ^ top_bit<Word> ^ reversal;
    }
  }

  static TILEFLY_DEVICE_INLINE Value finish(const StepArguments& arguments, Value original,
                                            Uint64 destination) {
    const Word word = *ExtremeKey::words_of(arguments, destination);
    const Word key = word ^ reversal;
    const Word bits = RealValue<Value> && key < top_bit<Word> ? ~key : key ^ top_bit<Word>;
    return word == 0 ? original : Combine::apply(original, with_bits_of<Value>(bits));
  }
};

/// The greatest of some unsigned values.
template <class Word>
struct Greatest : Tally<Word, 1, Merge::keep_greater, 0> {
  static TILEFLY_DEVICE_INLINE void encode(const StepArguments& /*arguments*/, Word value,
                                           Uint64 /*destination*/, Word* words) {
    *words = value;
  }
};

/// A real value's fields.
template <class Real>
struct Fields {
  using Word = WordFor<Real>;
  static constexpr int digits = sizeof(Real) == sizeof(float) ? 24 : 53;
  static constexpr int bias = sizeof(Real) == sizeof(float) ? 127 : 1023;
  // Pseudo-exponents above those of finite values.
  static constexpr unsigned minus_infinity = 2 * bias + 1;
  static constexpr unsigned plus_infinity = minus_infinity + 1;
  static constexpr unsigned nan = minus_infinity + 2;

  TILEFLY_DEVICE_INLINE explicit Fields(Real value) {
    constexpr Word leading_one = Word{1} << (digits - 1);
    const auto bits = with_bits_of<Word>(value);
    const auto biased = static_cast<unsigned>((bits & ~top_bit<Word>) / leading_one);
    is_negative = bits >= top_bit<Word>;
    significand = bits % leading_one + (biased == 0 ? 0 : leading_one);
    exponent = biased == 0 ? 1 : biased;
    if (biased == minus_infinity)
      exponent = significand != leading_one ? nan : (is_negative ? minus_infinity : plus_infinity);
  }

  Uint64 significand;
  unsigned exponent;  ///< Biased, and at least 1.
  bool is_negative;
};

template <class Value>
inline constexpr int parts_in = ComplexValue<Value> ? 2 : 1;

template <class Value>
TILEFLY_INLINE auto part_in(Value value, int part) {
  return part == 0 ? operations::real(value) : operations::imaginary(value);
}

/// The first pass of a floating sum: the highest exponent of each part.
template <class Value>
struct HighestExponent : Tally<unsigned, parts_in<Value>, Merge::keep_greater, 0> {
  static TILEFLY_DEVICE_INLINE void encode(const StepArguments& /*arguments*/, Value value,
                                           Uint64 /*destination*/, unsigned* words) {
    TILEFLY_UNROLL
    for (int part = 0; part < parts_in<Value>; ++part) words[part] = Fields(part_in(value, part)).exponent;
  }
};

/// The second: a sum in fixed point, whose first bit is that of the destination's largest term. A term gives
/// `Bits` to each of `Limbs` signed words, whose other bits hold all carries. Beside an infinity, the first
/// limb counts negative infinities instead.
template <class Value, int Limbs, int Bits, Uint64 Offset>
struct FixedPointSum : Tally<Uint64, parts_in<Value> * Limbs, Merge::add, Offset> {
  using Real = decltype(part_in(Value{}, 0));
  using Format = Fields<Real>;

  static TILEFLY_DEVICE_INLINE void encode(const StepArguments& arguments, Value value, Uint64 destination,
                                           Uint64* words) {
    TILEFLY_UNROLL
    for (int part = 0; part < parts_in<Value>; ++part) {
      const unsigned highest = HighestExponent<Value>::words_of(arguments, destination)[part];
      const Format term(part_in(value, part));
      TILEFLY_UNROLL
      for (int limb = 0; limb < Limbs; ++limb) {
        const int shift = static_cast<int>(term.exponent - highest) - Format::digits + Bits * (limb + 1);
        const Uint64 piece = shifted(term.significand, shift) % (Uint64{1} << Bits);
        const Uint64 opposes = limb == 0 && term.exponent == Format::minus_infinity ? 1 : 0;
        words[part * Limbs + limb] =
            highest >= Format::minus_infinity ? opposes : (term.is_negative ? 0 - piece : piece);
      }
    }
  }

  static TILEFLY_DEVICE_INLINE Value finish(const StepArguments& arguments, Value original,
                                            Uint64 destination) {
    const auto finished = [&](int part) {
      return add_part(part_in(original, part), HighestExponent<Value>::words_of(arguments, destination)[part],
                      FixedPointSum::words_of(arguments, destination) + part * Limbs);
    };
    if constexpr (ComplexValue<Value>) {
      return {finished(0), finished(1)};
    } else {
      return finished(0);
    }
  }

 private:
  /// To the left, or to the right by a negative count.
  static TILEFLY_DEVICE_INLINE Uint64 shifted(Uint64 bits, int count) {
    if (count <= -64 || count >= 64) return 0;
    return count >= 0 ? bits << count : bits >> -count;
  }

  /// For an exponent of a normal double.
  static TILEFLY_DEVICE_INLINE double two_to(int exponent) {
    using Double = Fields<double>;
    return with_bits_of<double>(static_cast<Uint64>(exponent + Double::bias) << (Double::digits - 1));
  }

  static TILEFLY_DEVICE_INLINE Real add_part(Real original, unsigned highest, const Uint64* limbs) {
    double total = 0;
    TILEFLY_UNROLL
    for (int limb = Limbs - 1; limb >= 0; --limb) {
      total = (total + static_cast<double>(static_cast<Int64>(limbs[limb]))) * two_to(-Bits);
    }
    // In two steps, since the whole factor may be no normal double.
    const int power = static_cast<int>(highest) - Format::bias + 1;
    const double finite = total * two_to(power / 2) * two_to(power - power / 2);
    const auto infinity = highest_value<double>();
    const double up = highest == Format::minus_infinity ? 0 : infinity;
    const double down = limbs[0] != 0 || highest == Format::nan ? infinity : 0;
    const auto sum = static_cast<Real>(original + (highest < Format::minus_infinity ? finite : up - down));
    return highest == 0 ? original : sum;
  }
};

}  // namespace tilefly::kernels
