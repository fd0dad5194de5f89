// The constant tables of one kernel, in one block of bytes.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/dtype.hpp"
#include "solvers/fft/pass/pass_split.hpp"

namespace tilefly::pass {

class Tables {
 public:
  explicit Tables(DType precision) : precision_(precision) {}

  /// Adds what the pass needs, and writes the offsets into it.
  void add(kernels::Pass& pass, const PassTask& task);

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

 private:
  using Entry = std::function<std::complex<long double>(std::int64_t)>;

  std::int64_t reserve(std::size_t size);
  std::int64_t append(std::int64_t count, const Entry& entry);
  /// The same, from the disk cache if it is long. `name` and `count` must determine the entries.
  std::int64_t append_cached(const std::string& name, std::int64_t count, const std::function<Entry()>& make);
  std::int64_t stage_twiddles(int radix, int kept, int columns);
  std::int64_t pass_twiddles(std::int64_t order);
  std::int64_t step_factors(const kernels::Access& access, bool is_source);
  std::int64_t permutation(std::int64_t prime, bool is_source);
  std::int64_t filter(const kernels::AxisTransform& transform, const std::optional<PassAxis>& chirped);
  std::int64_t window_weights(const Window& window, std::int64_t length);
  /// It `doubles` the values of a half spectrum that stand for their mirrors too, since only the result's
  /// real part is kept.
  std::int64_t chirp(std::int64_t length, bool doubles);
  /// With `positions_first`, neighbouring entries are for neighbouring positions, else for neighbouring
  /// indices.
  kernels::Weights twiddled_weights(const kernels::Access& access, bool is_source, std::int64_t positions,
                                    bool positions_first);
  void add(const kernels::Pass& pass, kernels::AxisTransform& transform, bool is_source);

  DType precision_;
  std::vector<std::byte> bytes_;
  /// Tables that stages or steps share, by what they hold, so that they share the cache too.
  std::map<std::vector<std::int64_t>, std::int64_t> stage_offsets_;
  std::map<std::int64_t, std::int64_t> pass_offsets_;
  std::map<std::pair<std::int64_t, bool>, std::int64_t> chirp_offsets_;
};

}  // namespace tilefly::pass
