#include "solvers/fft/pass/tables.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "base/format.hpp"
#include "base/roots.hpp"
#include "gpu/kernel_cache.hpp"
#include "kernels/fft/stage_shape.cuh"
#include "solvers/fft/cpu/table_transform.hpp"

namespace tilefly::pass {
namespace {

using kernels::PrimeMethod;
using kernels::StepKind;
using Root = std::complex<long double>;
using Values = std::vector<std::complex<double>>;

std::function<Root(std::int64_t)> step_entries(const kernels::Access& access, bool is_source) {
  const std::int64_t length = access.length;
  const long double weight = is_source ? 1 : 2;
  if (access.step == StepKind::quarter_wave) {
    // exp(-i pi (j + 1/8) / 2n) on both sides of the half-length transform.
    return [=, roots = UnitRoots(32 * length)](std::int64_t index) { return weight * roots(8 * index + 1); };
  }
  if (access.step == StepKind::odd_quarter_wave) {
    // An odd length cannot be halved. Its folded values get exp(-i pi j / n), negated where they fall, and
    // its results exp(-i pi (2k + 1) / 4n), with alternating signs for a sine transform.
    return [=, roots = UnitRoots(8 * length)](std::int64_t index) {
      const bool negated = is_source ? 2 * index > length : access.sine && index % 2 == 1;
      return (negated ? -weight : weight) * roots(is_source ? 4 * index : 2 * index + 1);
    };
  }
  return [=, roots = UnitRoots(4 * length)](std::int64_t index) {
    return (index == 0 && access.orthogonal ? std::numbers::sqrt2_v<long double> : weight) * roots(index);
  };
}

std::vector<std::uint16_t> rader_order(std::int64_t prime, bool is_source) {
  const std::vector<std::int64_t> rising = generator_powers(prime);
  std::vector<std::uint16_t> powers(rising.begin(), rising.end());
  if (!is_source) std::reverse(powers.begin() + 1, powers.end());  // The results are at g^-q.
  return powers;
}

template <int Capacity>
std::int64_t last_position(const kernels::Dimensions<Capacity>& dimensions) {
  std::int64_t position = 0;
  for (const kernels::Dimension& dimension : dimensions.at)
    position += (dimension.extent - 1) * dimension.position;
  return position;
}

template <class Real>
void write(std::byte* to, std::int64_t count, const std::function<Root(std::int64_t)>& entry) {
  for (std::int64_t index = 0; index < count; ++index, to += sizeof(std::complex<Real>)) {
    const std::complex<Real> value(entry(index));
    std::memcpy(to, &value, sizeof value);
  }
}

/// The offset of the table for `key`, which `make` appends if it is new.
template <class Key, class Make>
std::int64_t once(std::map<Key, std::int64_t>& offsets, const Key& key, Make make) {
  const auto found = offsets.find(key);
  return found != offsets.end() ? found->second : offsets.emplace(key, make()).first->second;
}

}  // namespace

void Tables::add(kernels::Pass& pass, const PassTask& task) {
  if (pass.overlap.count > 0) pass.overlap.window_table = window_weights(task.window, pass.overlap.length);
  for (kernels::AxisTransform& transform :
       std::span(pass.transforms, static_cast<std::size_t>(pass.transform_count))) {
    for (int digit = 0; digit + 1 < transform.digit_count; ++digit) {
      transform.digits[digit].table =
          stage_twiddles(transform.digits[digit].radix, kept_of(transform, digit),
                         radix_product(transform, digit + 1, transform.digit_count));
    }
    add(pass, transform, true);
    add(pass, transform, false);
    if (transform.source.windowed)
      transform.source.window_table = window_weights(task.window, transform.source.length);
    if (convolves(transform.core) && !transform.given_filter)
      transform.middle_table = filter(transform, task.chirped);
  }
}

void Tables::add(const kernels::Pass& pass, kernels::AxisTransform& transform, bool is_source) {
  kernels::Access& access = is_source ? transform.source : transform.sink;
  if (has_factors(access.step)) access.step_table = step_factors(access, is_source);
  if (access.prime_method == PrimeMethod::permutation)
    access.permutation_table = permutation(access.prime_length, is_source);
  if (has_weights(access) && access.twiddle_order == 0) {
    access.weights.table = chirp(access.prime_length, is_source && access.lower_half);
  } else if (has_weights(access)) {
    const std::int64_t positions = 1 + last_position(pass.tiles) + last_position(transform.lines);
    const bool threads_differ_in_position = access.interleave > 1 && transform.lines.at[0].position != 0;
    access.weights = twiddled_weights(access, is_source, positions, threads_differ_in_position);
  } else if (access.twiddle_order != 0) {
    access.twiddle_table = pass_twiddles(access.twiddle_order);
  }
}

std::int64_t Tables::chirp(std::int64_t length, bool doubles) {
  const auto entries = [&] {
    return [=, plain = make_chirp(length)](std::int64_t index) {
      return plain(index) * (doubles && 2 * index % length != 0 ? 2.0L : 1.0L);
    };
  };
  return once(chirp_offsets_, {length, doubles},
              [&] { return append_cached(doubles ? "doubled-chirp" : "chirp", length, entries); });
}

kernels::Weights Tables::twiddled_weights(const kernels::Access& access, bool is_source,
                                          std::int64_t positions, bool positions_first) {
  const std::int64_t length = access.prime_length;
  const std::int64_t order = access.twiddle_order;
  const bool is_rader = access.prime_method == PrimeMethod::permutation;
  const std::int64_t columns = is_rader ? length - 1 : length;
  const auto entries = [&] {
    const auto permuted = is_rader ? rader_order(length, is_source) : std::vector<std::uint16_t>{};
    return [=, roots = UnitRoots(order), plain = make_chirp(length)](std::int64_t entry) {
      const std::int64_t position = positions_first ? entry % positions : entry / columns;
      const std::int64_t index = positions_first ? entry / positions : entry % columns;
      if (is_rader) return roots(position * permuted[static_cast<std::size_t>(index)] % order);
      return roots(position * index % order) * plain(index);
    };
  };
  const std::string name =
      format("weights{:d}{:d}{:d}-{}-{}", is_rader, is_source, positions_first, length, order);
  return {.table = append_cached(name, positions * columns, entries),
          .position_pitch = static_cast<int>(positions_first ? 1 : columns),
          .index_pitch = static_cast<int>(positions_first ? positions : 1)};
}

std::int64_t Tables::reserve(std::size_t size) {
  const std::size_t offset = round_up(bytes_.size(), kernels::table_alignment);
  bytes_.resize(offset + size);
  return static_cast<std::int64_t>(offset);
}

std::int64_t Tables::append(std::int64_t count, const Entry& entry) {
  const std::int64_t offset = reserve(static_cast<std::size_t>(count) * size_of(complex_of(precision_)));
  (is_double(precision_) ? write<double> : write<float>)(bytes_.data() + offset, count, entry);
  return offset;
}

std::int64_t Tables::append_cached(const std::string& name, std::int64_t count,
                                   const std::function<Entry()>& make) {
  // A shorter table is as quick to compute, and a longer one would push many kernels out of the cache.
  constexpr std::size_t least_bytes = 32 << 10;
  constexpr std::size_t most_bytes = 32 << 20;
  constexpr int version = 1;  // Of what the tables hold.
  const std::size_t size = static_cast<std::size_t>(count) * size_of(complex_of(precision_));
  if (size < least_bytes || size > most_bytes) return append(count, make());
  const std::string key = format("table{}-{}-{}-{}", version, name, name_of(precision_), count);
  if (const std::optional<std::string> cached = gpu::find_cached_kernel(key);
      cached && cached->size() == size) {
    const std::int64_t offset = reserve(size);
    std::memcpy(bytes_.data() + offset, cached->data(), size);
    return offset;
  }
  const std::int64_t offset = append(count, make());
  gpu::store_cached_kernel(key, {reinterpret_cast<const char*>(bytes_.data() + offset), size});
  return offset;
}

std::int64_t Tables::stage_twiddles(int radix, int kept, int columns) {
  return once(stage_offsets_, {radix, kept, columns}, [&] {
    const UnitRoots roots(std::int64_t{radix} * columns);
    return append(std::int64_t{kept - 1} * columns,
                  [&](std::int64_t index) { return roots((index / columns + 1) * (index % columns)); });
  });
}

std::int64_t Tables::pass_twiddles(std::int64_t order) {
  return once(pass_offsets_, order, [&] {
    const UnitRoots roots(order);
    const std::int64_t fine = std::int64_t{1} << kernels::fine_bits_of(order);
    return append(fine + divide_up(order, fine), [&](std::int64_t index) {
      return index < fine ? roots(index) - 1.0L : roots((index - fine) * fine);
    });
  });
}

std::int64_t Tables::step_factors(const kernels::Access& access, bool is_source) {
  const std::string name = format("step{}{:d}{:d}{:d}-{}", static_cast<int>(access.step), is_source,
                                  access.sine, access.orthogonal, access.length);
  const std::int64_t count =
      access.step == StepKind::cosine && !is_source ? access.length / 2 + 1 : access.length;
  return append_cached(name, count, [&] { return step_entries(access, is_source); });
}

std::int64_t Tables::window_weights(const Window& window, std::int64_t length) {
  const auto weight = [&](std::int64_t index) {
    return index < window.length() ? window.values()[static_cast<std::size_t>(index)] : 0;
  };
  return append(divide_up(length, 2),
                [&](std::int64_t pair) { return Root(weight(2 * pair), weight(2 * pair + 1)); });
}

std::int64_t Tables::permutation(std::int64_t prime, bool is_source) {
  const std::vector<std::uint16_t> powers = rader_order(prime, is_source);
  const std::int64_t offset = reserve(std::span(powers).size_bytes());
  std::memcpy(bytes_.data() + offset, powers.data(), std::span(powers).size_bytes());
  return offset;
}

std::int64_t Tables::filter(const kernels::AxisTransform& transform, const std::optional<PassAxis>& chirped) {
  const std::int64_t columns = radix_product(transform, 0, transform.digit_count);
  const std::int64_t padded = chirped ? transform.source.twiddle_order : columns;
  const kernels::Access& source = chirped ? chirped->source : transform.source;
  const kernels::Access& sink = chirped ? chirped->sink : transform.sink;
  const bool is_rader = source.prime_method == PrimeMethod::permutation;
  const std::int64_t inputs = chirp_span(source);
  const std::int64_t outputs = chirp_span(sink);
  return append_cached(
      format("{}-{}-{}-{}", is_rader ? "rader" : "bluestein", inputs, outputs, columns), padded, [&] {
        Values values = is_rader ? rader_filter(inputs) : bluestein_filter(inputs, outputs, padded);
        transform_table(values);
        return [=, values = std::move(values)](std::int64_t index) {
          const auto frequency =
              static_cast<std::size_t>(index / columns + padded / columns * (index % columns));
          return Root(values[frequency]) / static_cast<long double>(padded);
        };
      });
}

}  // namespace tilefly::pass
