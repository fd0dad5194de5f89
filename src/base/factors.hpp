// The number theory of transform lengths.
#pragma once

#include <cstdint>
#include <vector>

namespace tilefly {

/// In rising order, with repeats; empty for 1.
std::vector<std::int64_t> prime_factors(std::int64_t value);

/// 1 for 1.
std::int64_t largest_prime_factor(std::int64_t value);

/// In rising order, with 1 and the value itself.
std::vector<std::int64_t> divisors(std::int64_t value);

/// The least number that is at least `value` and has no prime factor above `largest_prime` (2 to 13).
/// `value` is at most 2^61.
std::int64_t next_smooth(std::int64_t value, std::int64_t largest_prime);

std::int64_t multiply_modulo(std::int64_t left, std::int64_t right, std::int64_t modulus);

/// The least generator of the multiplicative group modulo an odd prime.
std::int64_t primitive_root(std::int64_t prime);

/// Its powers, from the 0th to the last before they repeat.
std::vector<std::int64_t> generator_powers(std::int64_t prime);

}  // namespace tilefly
