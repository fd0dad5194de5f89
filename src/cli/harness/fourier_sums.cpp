#include "cli/harness/fourier_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tilefly::harness {
namespace {

std::vector<std::int64_t> all_below(std::int64_t length) {
  std::vector<std::int64_t> indices(length);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

Circle::Circle(std::int64_t order) {
  const auto root = [order](std::int64_t index) {
    const long double angle = -2 * std::numbers::pi_v<long double> * static_cast<long double>(index) /
                              static_cast<long double>(order);
    return Value{.re = std::cos(angle), .im = std::sin(angle)};
  };
  while (order >> (2 * fine_bits_) > 1) ++fine_bits_;
  const std::int64_t step = std::int64_t{1} << fine_bits_;
  for (std::int64_t index = 0; index < step; ++index) fine_.push_back(root(index));
  for (std::int64_t index = 0; index < order; index += step) coarse_.push_back(root(index));
}

std::vector<std::int64_t> FourierSums::factors(std::int64_t length) {
  std::vector<std::int64_t> found;
  for (; length % 4 == 0; length /= 4) found.push_back(4);
  for (std::int64_t factor = 2; factor * factor <= length; ++factor) {
    for (; length % factor == 0; length /= factor) found.push_back(factor);
  }
  if (length > 1) found.push_back(length);
  return found;
}

double FourierSums::work(std::int64_t length, std::int64_t outputs) {
  double products = 1;
  std::int64_t residues = 1;
  for (const std::int64_t factor : factors(length)) {
    residues *= factor;
    length /= factor;
    products += static_cast<double>(std::min(residues, outputs)) * static_cast<double>(length * (factor + 2));
  }
  return products;
}

FourierSums::FourierSums(std::int64_t length, const std::vector<std::int64_t>& outputs) : circle_(length) {
  std::int64_t done = 1;
  for (const std::int64_t factor : factors(length)) {
    Level level{.factor = factor, .done = done, .roots = {}, .folded = {}};
    for (std::int64_t index = 0; index < factor; ++index)
      level.roots.push_back(circle_(length / factor * index));
    done *= factor;
    level.folded.resize(length / done);
    levels_.push_back(std::move(level));
  }
  std::vector<std::pair<std::int64_t, std::size_t>> by_reversed_digits;
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    std::int64_t reversed = 0;
    for (const Level& level : levels_)
      reversed = reversed * level.factor + outputs[slot] / level.done % level.factor;
    by_reversed_digits.emplace_back(reversed, slot);
  }
  std::ranges::sort(by_reversed_digits);
  for (const auto& [reversed, slot] : by_reversed_digits)
    wanted_.push_back({.index = outputs[slot], .slot = slot});
}

FourierSums::FourierSums(std::int64_t length) : FourierSums(length, all_below(length)) {}

void FourierSums::operator()(const Value* x, Value* results) { descend(0, x, wanted_, results); }

/// With n = p m and k = r modulo p, X[k] is output (k - r)/p of the transform of length m of
/// y[j] = exp(-2 pi i jr/n) * sum over q of x[qm + j] exp(-2 pi i qr/p).
void FourierSums::fold(Level& level, const Value* x, std::int64_t residue) const {
  const std::int64_t rest = std::ssize(level.folded);
  for (std::int64_t j = 0; j < rest; ++j) {
    Value sum = x[j];
    for (std::int64_t q = 1, turn = residue; q < level.factor; ++q) {
      sum = sum + x[q * rest + j] * level.roots[turn];
      turn += turn + residue < level.factor ? residue : residue - level.factor;
    }
    level.folded[j] = j * residue == 0 ? sum : sum * circle_(j * residue * level.done);
  }
}

void FourierSums::descend(std::size_t depth, const Value* x, std::span<const Wanted> wanted, Value* results) {
  if (depth == levels_.size()) {
    for (const Wanted& output : wanted) results[output.slot] = *x;
    return;
  }
  Level& level = levels_[depth];
  const auto residue_of = [&](const Wanted& output) { return output.index / level.done % level.factor; };
  while (!wanted.empty()) {
    const std::int64_t residue = residue_of(wanted.front());
    std::size_t count = 1;
    while (count < wanted.size() && residue_of(wanted[count]) == residue) ++count;
    fold(level, x, residue);
    descend(depth + 1, level.folded.data(), wanted.first(count), results);
    wanted = wanted.subspan(count);
  }
}

}  // namespace tilefly::harness
