// The residue product's constants and its plans, which need no GPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "api/solver_table.hpp"
#include "gemm/planning.hpp"
#include "gpu/libraries.hpp"
#include "gpu/reference_gpus.hpp"
#include "planner/planner.hpp"
#include "solvers/gemm/residue/basis.hpp"

namespace tilefly::test {
namespace {

__extension__ using Wide = __int128;

constexpr std::array residue_types{DType::f64, DType::c64, DType::c128};

Wide from_digits(const kernels::Digits& digits, double unit, double radix) {
  Wide value = 0;
  for (int digit = 2; digit >= 0; --digit)
    value = value * static_cast<Wide>(radix) + static_cast<Wide>(digits[digit] / unit);
  return value;
}

/// Calls visit(the constants, a basis's digits, how many moduli it has) for every basis of every type.
template <class Visit>
void for_each_basis(Visit visit) {
  for (const DType type : residue_types) {
    const kernels::RebuildArguments& rebuild = residue::constants_for(type).rebuild;
    ASSERT_EQ(rebuild.whole.bases[0].moduli * rebuild.whole.parts, residue::usual_planes(type));
    for (int basis = 0; basis < kernels::most_bases && rebuild.whole.bases[basis].moduli != 0; ++basis) {
      const int moduli = rebuild.whole.bases[basis].moduli;
      SCOPED_TRACE(testing::Message() << name_of(type) << " with " << moduli << " moduli");
      ASSERT_LE(rebuild.bases[basis].first_weight + moduli * rebuild.whole.parts, kernels::most_weights);
      visit(rebuild, rebuild.bases[basis], moduli);
    }
  }
}

TEST(ResidueBases, HaveCoprimeModuliThatFitAByte) {
  for_each_basis([](const kernels::RebuildArguments& rebuild, const kernels::BasisDigits& basis, int moduli) {
    Wide product = 1;
    for (int number = 0; number < moduli; ++number) {
      const unsigned modulus = rebuild.whole.moduli[number].value;
      EXPECT_LE(modulus, 256U);
      EXPECT_EQ(std::gcd(static_cast<unsigned>(product % modulus), modulus), 1U) << modulus;
      product *= modulus;
    }
    EXPECT_TRUE(from_digits(basis.product, kernels::digit_unit, basis.radix) == product);
  });
}

// The two residues of x + iy add up to 2 x, and differ by 2 j y, where the square of j is -1.
TEST(ResidueBases, HaveWeightsThatEachPickOneModulus) {
  for_each_basis([](const kernels::RebuildArguments& rebuild, const kernels::BasisDigits& basis, int moduli) {
    const int parts = rebuild.whole.parts;
    for (int plane = 0; plane < moduli * parts; ++plane) {
      const Wide weight =
          from_digits(rebuild.weights[basis.first_weight + plane], kernels::weight_scale, basis.radix);
      for (int number = 0; number < moduli; ++number) {
        const auto modulus = static_cast<int>(rebuild.whole.moduli[number].value);
        const int rest = static_cast<int>(weight % modulus) * parts;
        int off = rest;
        if (number == plane / parts) off = plane % parts == 0 ? rest - 1 : rest * rest + 1;
        EXPECT_EQ(off % modulus, 0) << "plane " << plane << ", modulus " << modulus;
      }
    }
  });
}

/// The range of a sum whose terms each lie anywhere between 0 and an extreme.
struct Range {
  double low = 0;
  double high = 0;

  void add(double extreme) { (extreme < 0 ? low : high) += extreme; }
  [[nodiscard]] double largest() const { return std::max(-low, high); }
};

// A digit is a sum of residues times weights, less the quotient times P's digit. That quotient is within 1 of
// a linear function of the residues, so each residue is at its worst at one end of its range.
TEST(ResidueBases, KeepEveryDigitSumExactForTheWorstResidues) {
  for_each_basis([](const kernels::RebuildArguments& rebuild, const kernels::BasisDigits& basis, int moduli) {
    const int parts = rebuild.whole.parts;
    const auto product = static_cast<double>(from_digits(basis.product, kernels::digit_unit, basis.radix));
    for (int part = 0; part < parts; ++part) {
      double carry = 0;
      for (int digit = 0; digit < 3; ++digit) {
        const double product_digit = basis.product[digit] / kernels::digit_unit;
        Range sum;
        Range reduced;
        for (int number = 0; number < moduli; ++number) {
          const kernels::Digits& weight = rebuild.weights[basis.first_weight + number * parts + part];
          const double most_residue = rebuild.whole.moduli[number].value * parts - 1;
          const double share =
              static_cast<double>(from_digits(weight, kernels::weight_scale, basis.radix)) / product;
          sum.add(most_residue * (weight[digit] / kernels::weight_scale));
          reduced.add(most_residue * (weight[digit] / kernels::weight_scale - share * product_digit));
        }
        const double largest = reduced.largest() + std::abs(product_digit) + carry;
        EXPECT_LT(sum.largest(), 0x1p53) << "digit " << digit;
        EXPECT_LT(largest, 0x1p53) << "digit " << digit;
        carry = largest / basis.radix + 1;
      }
    }
  });
}

class ResiduePlans : public testing::Test {
 protected:
  void SetUp() override {
    if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  }

  [[nodiscard]] std::optional<Choice> choice_for(const Trial& trial, Target target = {}) const {
    target.place = Place::gpu;
    target.device = &device_;
    return FreePlanner(solver_table(), Effort::estimate).choose(problem_of(trial), target, "residue-mma");
  }

 private:
  gpu::Device device_{gpu::Device::offline, gpu::reference_gpu(90)};
};

TEST_F(ResiduePlans, TakeAtMostTwiceTheMatricesOr4GiB) {
  for (const DType type : residue_types) {
    for (const std::int64_t m : {1, 130, 1000, 8192, 50'000, 3'000'000}) {
      for (const std::int64_t n : {1, 257, 3000, 16'384, 3'000'000}) {
        for (const std::int64_t k : {128, 1000, 8192, 65'537, 1'000'000}) {
          for (const std::int64_t members : {1, 700}) {
            SCOPED_TRACE(testing::Message()
                         << name_of(type) << " " << members << " of " << m << "x" << n << "x" << k);
            const std::optional<Choice> choice =
                choice_for({.type = type, .m = m, .n = n, .k = k, .batch = {members}});
            const std::size_t matrices = members * (m * k + k * n + m * n) * size_of(type);
            ASSERT_TRUE(choice.has_value());
            EXPECT_LE(choice.value_or(Choice{}).workspace_bytes,
                      std::clamp<std::size_t>(2 * matrices, std::size_t{8} << 20, std::size_t{4} << 30));
          }
        }
      }
    }
  }
}

TEST_F(ResiduePlans, AreMadeOnlyWhereTheContractHolds) {
  const Trial trial{.type = DType::f64, .m = 500, .n = 500, .k = 128};
  EXPECT_TRUE(choice_for(trial));
  EXPECT_FALSE(choice_for(trial, {.accuracy = Accuracy::ieee}));
  EXPECT_FALSE(choice_for(trial, {.max_workspace_bytes = 1 << 20}));
  EXPECT_FALSE(choice_for({.type = DType::f64, .m = 500, .n = 500, .k = 127}));
  EXPECT_FALSE(choice_for({.type = DType::f32, .m = 500, .n = 500, .k = 128}));
}

}  // namespace
}  // namespace tilefly::test
