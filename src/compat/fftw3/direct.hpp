// A transform as one call of Tilefly's.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <atomic>

#include "compat/fftw3/transform.hpp"

namespace tilefly::fftw {

class Direct {
 public:
  /// Whether Tilefly's views can describe it. It may still refuse arrays that overlap.
  static bool can_describe(const Transform& transform);

  explicit Direct(const Transform& transform);
  ~Direct();
  Direct(const Direct&) = delete;
  Direct& operator=(const Direct&) = delete;

  /// Any number of threads may call it, all with the same options.threads. On device arrays it only queues.
  tilefly_status run(void* in, void* out, const tilefly_options& options) const;

 private:
  /// Plans the work if `plan` is not null, and otherwise does it.
  tilefly_status call(tilefly_plan** plan, void* in, void* out, const tilefly_options& options) const;

  tilefly_array in_{};
  tilefly_array out_{};
  std::uint32_t axes_ = 0;
  std::array<std::int32_t, TILEFLY_MAX_RANK> kinds_{};
  bool is_real_to_real_;
  bool is_backward_;
  /// Apart and in place, each made when first needed. The GPU's plans are left to the cache of the one-call
  /// forms, which follows the arrays from one device to another, and survives a reset.
  mutable std::array<std::atomic<tilefly_plan*>, 2> cpu_plans_{};
};

/// Gives `view` one more axis, which becomes its last.
void append_axis(tilefly_array& view, std::int64_t length, std::int64_t stride);

}  // namespace tilefly::fftw
