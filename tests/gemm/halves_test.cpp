// The conversions between float and the two half-precision types, on every value and every tie.
#include <gtest/gtest.h>

#include "kernels/gemm/elements.cuh"

namespace tilefly::kernels {
namespace {

template <class Half>
void expect_conversions(int fraction_bits) {
  const int exponent_bits = 15 - fraction_bits;
  const unsigned infinity = ((1U << exponent_bits) - 1) << fraction_bits;
  const auto value_of = [&](unsigned bits) {
    const int exponent = static_cast<int>(bits >> fraction_bits);
    const unsigned significand = bits % (1U << fraction_bits) + (exponent > 0 ? 1U << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - (1 << (exponent_bits - 1)) + 1 - fraction_bits);
  };
  const auto narrowed = [](float value) {
    Half half{};
    narrow(value, half);
    return unsigned{half.bits};
  };
  const auto widened = [](unsigned bits) { return widen(Half{static_cast<unsigned short>(bits)}); };
  for (unsigned bits = 0; bits < infinity; ++bits) {
    ASSERT_EQ(widened(bits), value_of(bits));
    ASSERT_EQ(narrowed(-widened(bits)), bits | 0x8000U);
    const auto tie = static_cast<float>((value_of(bits) + value_of(bits + 1)) / 2);
    ASSERT_EQ(narrowed(tie), bits + bits % 2);
    ASSERT_EQ(narrowed(std::nextafter(tie, 0.0F)), bits);
    ASSERT_EQ(narrowed(std::nextafter(tie, INFINITY)), bits + 1);
  }
  EXPECT_EQ(widened(narrowed(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(widened(narrowed(same_bits<float>(0x7f800001)))));
}

TEST(Halves, Float16) { expect_conversions<Float16>(10); }
TEST(Halves, BFloat16) { expect_conversions<BFloat16>(7); }

}  // namespace
}  // namespace tilefly::kernels
