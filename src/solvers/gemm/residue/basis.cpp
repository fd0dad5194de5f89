#include "solvers/gemm/residue/basis.hpp"

#include <array>
#include <cmath>
#include <span>

namespace tilefly::residue {
namespace {

__extension__ using Wide = __int128;

// Pairwise coprime, and each the largest that is left. The complex ones have only prime factors of the form 4
// n + 1.
constexpr std::array<int, kernels::most_moduli> real_moduli{256, 255, 253, 251, 247, 241, 239, 233,
                                                            229, 227, 223, 217, 211, 199, 197, 193};
constexpr std::array<int, kernels::most_moduli> complex_moduli{241, 233, 229, 221, 205, 197, 193, 181,
                                                               173, 157, 149, 137, 113, 109, 101, 97};

/// An output may be off by so many times sqrt(k) u |a|.|b|, which from least_depth on is inside the usual k u
/// |a|.|b|. Its typical error is then under 3 u |a|.|b|.
constexpr double allowed_roundoffs = 8;

/// The fewest with which dense data is more exact than in plain arithmetic.
int least_moduli(DType type) {
  if (type == DType::c64) return 7;
  return type == DType::f64 ? 14 : 15;
}

int most_moduli(DType type) {
  return std::min(least_moduli(type) + kernels::most_bases - 1, kernels::most_moduli);
}

/// The least x with x * factor = `value` modulo `modulus`. There must be one.
int solve(int factor, int value, int modulus) {
  int x = 0;
  while ((x * factor - value) % modulus != 0) ++x;
  return x;
}

int root_of_minus_one(int modulus) {
  int root = 0;
  while ((root * root + 1) % modulus != 0) ++root;
  return root;
}

kernels::ByteWeights byte_weights(int factor, int modulus) {
  std::uint64_t bytes = 0;
  int power = factor;
  for (int byte = 0; byte < 8; ++byte, power = power * 256 % modulus)
    bytes |= static_cast<std::uint64_t>(power) << 8 * byte;
  const auto flipped = static_cast<int>(bytes >> 56) * 128 % modulus;
  return {.low = static_cast<unsigned>(bytes),
          .high = static_cast<unsigned>(bytes >> 32),
          .offset = static_cast<unsigned>(modulus - flipped)};
}

/// The lower two are at most half the radix.
void write_digits(Wide value, int digit_bits, double scale, kernels::Digits& digits) {
  const Wide radix = Wide{1} << digit_bits;
  for (int digit = 0; digit < 2; ++digit) {
    const Wide rest = (value + radix / 2) >> digit_bits;
    digits[digit] = static_cast<double>(value - rest * radix) * scale;
    value = rest;
  }
  digits[2] = static_cast<double>(value) * scale;
}

void add_basis(DType type, std::span<const int> moduli, int number, int first_weight,
               kernels::RebuildArguments& rebuild) {
  Wide product = 1;
  for (const int modulus : moduli) product *= modulus;
  const double bits = std::log2(static_cast<double>(product));
  const int parts = parts_of(type);
  // A line is scaled to at least half of 2^log_norm, and its 1-norm is at most sqrt(k parts) times its
  // 2-norm.
  const double log_norm = (bits - 1) / 2;
  const double roundoff = type == DType::c64 ? 0x1p-24 : 0x1p-53;
  rebuild.whole.bases[number] = {
      .moduli = static_cast<int>(moduli.size()),
      .log_norm = static_cast<float>(log_norm),
      .least_cosine =
          static_cast<float>(2 * std::sqrt(parts) / (std::exp2(log_norm) * allowed_roundoffs * roundoff))};

  const auto digit_bits = static_cast<int>(std::ceil(bits / 3));
  const double radix = std::ldexp(1.0, digit_bits);
  kernels::BasisDigits& basis = rebuild.bases[number];
  basis = {.radix = radix,
           .inverse_radix = 1 / radix,
           .product = {},
           .inverse = radix / (static_cast<double>(product) * kernels::digit_unit),
           .first_weight = first_weight};
  write_digits(product, digit_bits, kernels::digit_unit, basis.product);
  for (const int modulus : moduli) {
    const Wide others = product / modulus;
    for (int part = 0; part < parts; ++part) {
      // The sum of a complex value's two residues is 2 x, and their difference 2 j y.
      const int factor = parts * (part == 0 ? 1 : root_of_minus_one(modulus));
      const int inverse = solve(static_cast<int>(others * factor % modulus), 1, modulus);
      write_digits(others * (2 * inverse > modulus ? inverse - modulus : inverse), digit_bits,
                   kernels::weight_scale, rebuild.weights[first_weight++]);
    }
  }
}

Constants make_constants(DType type) {
  const std::span moduli = std::span(is_complex(type) ? complex_moduli : real_moduli)
                               .first(static_cast<std::size_t>(most_moduli(type)));
  Constants constants{};
  kernels::ResidueArguments& whole = constants.rebuild.whole;
  whole.parts = parts_of(type);
  for (std::size_t number = 0; number < moduli.size(); ++number) {
    const int modulus = moduli[number];
    whole.moduli[number] = {.value = static_cast<unsigned>(modulus),
                            .reciprocal = static_cast<unsigned>((std::int64_t{1} << 32) / modulus)};
    constants.pack.weights[number][0] = byte_weights(1, modulus);
    if (is_complex(type))
      constants.pack.weights[number][1] = byte_weights(root_of_minus_one(modulus), modulus);
  }
  for (int count = least_moduli(type), weights = 0; count <= most_moduli(type);
       weights += count * whole.parts, ++count) {
    add_basis(type, moduli.first(static_cast<std::size_t>(count)), count - least_moduli(type), weights,
              constants.rebuild);
  }
  constants.pack.whole = whole;
  return constants;
}

}  // namespace

const Constants& constants_for(DType type) {
  static const std::array all{make_constants(DType::f64), make_constants(DType::c64),
                              make_constants(DType::c128)};
  if (type == DType::f64) return all[0];
  return type == DType::c64 ? all[1] : all[2];
}

int usual_planes(DType type) { return least_moduli(type) * parts_of(type); }
int most_planes(DType type) { return most_moduli(type) * parts_of(type); }

}  // namespace tilefly::residue
