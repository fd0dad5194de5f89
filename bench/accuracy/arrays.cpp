#include "arrays.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <random>

#include "base/checked.hpp"
#include "base/cpus.hpp"
#include "base/threads.hpp"

namespace tilefly::accuracy {
namespace {

/// Looking a normal number up is several times quicker than computing one. So many stay in cache.
constexpr std::size_t tabled_normals = std::size_t{1} << 15;

const std::vector<float> normals = [] {
  std::mt19937_64 bits(1);
  std::normal_distribution<float> normal;
  std::vector<float> values(tabled_normals);
  // In opposite pairs, since a mean that is not 0 would add up along k.
  for (std::size_t index = 0; index < values.size(); index += 2) {
    values[index] = normal(bits);
    values[index + 1] = -values[index];
  }
  return values;
}();

}  // namespace

double Place::normal() {
  const std::uint64_t bits = next();
  // The second term fills the gaps between the table's values, and all of a double's bits.
  return normals[bits % tabled_normals] + 0x1p-8 * uniform_from(bits);
}

void HostArray::lay_out(const tilefly_array& view, bool lines_are_columns) {
  view_ = view;
  extent_ = harness::extent_of(view);
  parts_ = parts_of(type_of(view));
  is_double_ = is_double(type_of(view));
  const bool is_row_major = view.stride[view.rank - 1] == 1;
  run_length_ = std::max<std::int64_t>(view.shape[view.rank - (is_row_major ? 1 : 2)], 1);
  runs_are_lines_ = is_row_major != lines_are_columns;
  const auto bytes = static_cast<std::size_t>(extent_.count * harness::element_bytes(view));
  if (memory_.size() < bytes) memory_ = harness::Memory(bytes, TILEFLY_MEMORY_HOST);
}

template <class Test>
bool HostArray::all_elements(const Test& test) const {
  std::atomic<bool> all = true;
  parallel_for(usable_cpus(), divide_up(extent_.count, run_length_),
               [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                 bool holds = true;
                 for (std::int64_t run = begin; run < end; ++run) {
                   const std::int64_t first = run * run_length_;
                   const std::int64_t length = std::min(run_length_, extent_.count - first);
                   for (std::int64_t step = 0; step < length; ++step) {
                     holds &= test(first + step, runs_are_lines_ ? run : step, runs_are_lines_ ? step : run);
                   }
                 }
                 if (!holds) all = false;
               });
  return all;
}

std::size_t HostArray::longest_side() const {
  return static_cast<std::size_t>(std::max(run_length_, divide_up(extent_.count, run_length_)));
}

void HostArray::fill(const Draw& draw, std::uint64_t seed) {
  std::vector<std::atomic<bool>> is_non_finite(longest_side());
  void* const data = memory_.data();
  all_elements([&](std::int64_t element, std::int64_t line, std::int64_t index) {
    for (int part = 0; part < parts_; ++part) {
      Place place(seed, line, index, part);
      const double value = draw(place);
      if (is_double_) {
        static_cast<double*>(data)[element * parts_ + part] = value;
      } else {
        static_cast<float*>(data)[element * parts_ + part] = static_cast<float>(value);
      }
      if (!std::isfinite(value) && !is_non_finite[line]) is_non_finite[line] = true;
    }
    return true;
  });
  non_finite_lines_.clear();
  for (std::int64_t line = 0; line < std::ssize(is_non_finite); ++line) {
    if (is_non_finite[line]) non_finite_lines_.push_back(line);
  }
}

tilefly_array HostArray::as_vector(const std::byte* data) const {
  return tilefly_vector(data, view_.dtype, extent_.count);
}

void HostArray::upload(std::span<std::byte> to) const {
  const tilefly_array host = as_vector(memory_.data());
  const tilefly_array device = as_vector(to.data());
  harness::check(tilefly_copy(&host, &device, nullptr));
}

void HostArray::download(std::span<const std::byte> from) {
  const tilefly_array device = as_vector(from.data());
  const tilefly_array host = as_vector(memory_.data());
  harness::check(tilefly_copy(&device, &host, nullptr));
}

std::vector<char> HostArray::non_finite_flags(std::size_t least_count) const {
  std::vector<char> flags(std::max(least_count, longest_side()));
  for (const std::int64_t line : non_finite_lines_) flags[line] = 1;
  return flags;
}

bool HostArray::is_finite_as_product_of(const HostArray& a, const HostArray& b) const {
  const std::vector<char> rows = a.non_finite_flags(longest_side());
  const std::vector<char> columns = b.non_finite_flags(longest_side());
  return all_elements([&](std::int64_t element, std::int64_t row, std::int64_t column) {
    const bool is_finite =
        std::isfinite(real(element * parts_)) && std::isfinite(real((element + 1) * parts_ - 1));
    return is_finite == (rows[row] == 0 && columns[column] == 0);
  });
}

bool HostArray::has_bits_of(const HostArray& other) const {
  std::atomic<bool> same = true;
  parallel_for(usable_cpus(), extent_.count * harness::element_bytes(view_),
               [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                 const auto bytes = static_cast<std::size_t>(end - begin);
                 if (std::memcmp(memory_.data() + begin, other.memory_.data() + begin, bytes) != 0)
                   same = false;
               });
  return same;
}

bool HostArray::has_values_of(const HostArray& other) const {
  return all_elements([&](std::int64_t element, std::int64_t /*line*/, std::int64_t /*index*/) {
    const std::int64_t first = element * parts_;
    const std::int64_t last = first + parts_ - 1;
    return real(first) == other.real(first) && real(last) == other.real(last);
  });
}

}  // namespace tilefly::accuracy
