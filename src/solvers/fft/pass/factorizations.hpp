// Splitting a long axis into factors that each fit a block.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tilefly::pass {

using Factorization = std::vector<std::int64_t>;

/// Shorter transforms are always best in one block.
inline constexpr std::int64_t shortest_split_length = 2048;
/// The same along a strided axis, whose tiles must hold several lines.
inline constexpr std::int64_t shortest_split_column = 1000;
/// A factor's lines must fit a block at least four abreast.
inline constexpr std::int64_t longest_factor = 4096;

/// The few factorizations of `length` into 2 or 3 `parts` that are most even, or that have more whole
/// sectors.
std::vector<Factorization> factorizations_of(std::int64_t length, int parts);

/// Those into two parts and, where three might be better or two do not do, those into three.
std::vector<Factorization> factorizations_of(std::int64_t length);

/// For a length with a large prime factor: the rest, and then that prime, with what the rest cannot hold.
/// Nothing for a prime.
std::optional<Factorization> around_largest_prime(std::int64_t length);

/// The factors of a column's length that are worth trying as the number of rows in one tile.
std::vector<std::int64_t> rows_per_tile(std::int64_t length, std::int64_t row_bytes);

}  // namespace tilefly::pass
