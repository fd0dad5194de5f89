#include "base/factors.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace tilefly {
namespace {

std::int64_t power_modulo(std::int64_t base, std::int64_t exponent, std::int64_t modulus) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = multiply_modulo(result, base, modulus);
    base = multiply_modulo(base, base, modulus);
  }
  return result;
}

/// Lowers `best` to the least number from `value` up that is `product` times powers of 2 and of `primes`.
void lower_to_smooth(std::int64_t value, std::int64_t product, std::span<const std::int64_t> primes,
                     std::int64_t& best) {
  if (primes.empty()) {
    while (product < value) product *= 2;
    best = std::min(best, product);
    return;
  }
  for (;; product *= primes.front()) {
    lower_to_smooth(value, product, primes.subspan(1), best);
    if (product > best / primes.front()) return;
  }
}

}  // namespace

std::vector<std::int64_t> prime_factors(std::int64_t value) {
  std::vector<std::int64_t> factors;
  for (std::int64_t trial = 2; trial <= value / trial; trial += trial == 2 ? 1 : 2) {
    for (; value % trial == 0; value /= trial) factors.push_back(trial);
  }
  if (value > 1) factors.push_back(value);
  return factors;
}

std::int64_t largest_prime_factor(std::int64_t value) { return value > 1 ? prime_factors(value).back() : 1; }

std::vector<std::int64_t> divisors(std::int64_t value) {
  std::vector<std::int64_t> found{1};
  std::size_t newest = 0;
  std::int64_t previous = 0;
  for (const std::int64_t prime : prime_factors(value)) {
    // A repeated prime extends only the divisors that its last occurrence added.
    const std::size_t first = prime == previous ? newest : 0;
    newest = found.size();
    for (std::size_t index = first; index < newest; ++index) found.push_back(found[index] * prime);
    previous = prime;
  }
  std::ranges::sort(found);
  return found;
}

std::int64_t next_smooth(std::int64_t value, std::int64_t largest_prime) {
  static constexpr std::array<std::int64_t, 5> odd_primes{3, 5, 7, 11, 13};
  std::int64_t best = std::int64_t{1} << 61;
  lower_to_smooth(value, 1, {odd_primes.begin(), std::ranges::upper_bound(odd_primes, largest_prime)}, best);
  return best;
}

std::int64_t multiply_modulo(std::int64_t left, std::int64_t right, std::int64_t modulus) {
  return static_cast<std::int64_t>(static_cast<__int128_t>(left) * right % modulus);
}

std::vector<std::int64_t> generator_powers(std::int64_t prime) {
  const std::int64_t generator = primitive_root(prime);
  std::vector<std::int64_t> powers{1};
  while (std::ssize(powers) < prime - 1) powers.push_back(multiply_modulo(powers.back(), generator, prime));
  return powers;
}

std::int64_t primitive_root(std::int64_t prime) {
  const std::vector<std::int64_t> factors = prime_factors(prime - 1);
  for (std::int64_t root = 2;; ++root) {
    const auto shortens = [&](std::int64_t factor) {
      return power_modulo(root, (prime - 1) / factor, prime) == 1;
    };
    if (std::ranges::none_of(factors, shortens)) return root;
  }
}

}  // namespace tilefly
