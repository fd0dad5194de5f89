// The steps of kernels/signal for each instruction set. As in fft/cpu/kernels.hpp, this is plain data only.
#pragma once

#include <cstdint>

namespace tilefly::cpu_fft {

/// How many values of a row one thread takes at a time: enough to hide the search for the row.
inline constexpr std::int64_t signal_piece = 8192;

struct SignalStep {
  const char* name;  ///< Null after the last.
  /// The pieces from `begin` to `end`, numbered through all rows.
  void (*run)(const void* arguments, std::int64_t begin, std::int64_t end);
};

namespace baseline {
extern const SignalStep signal_steps[];
}
namespace avx2 {
extern const SignalStep signal_steps[];
}
namespace avx512 {
extern const SignalStep signal_steps[];
}

}  // namespace tilefly::cpu_fft
