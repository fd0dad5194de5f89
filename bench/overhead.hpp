// Times a small call straight to a library and through our stand-in for it, in alternating rounds.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>

namespace tilefly::overhead {

/// Short rounds, so that some escape other work on the machine. The best one counts.
inline constexpr int calls_per_round = 2000;
inline constexpr int rounds = 500;

template <class Call>
double nanoseconds_per_call(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < calls_per_round; ++count) call();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
         calls_per_round;
}

inline void print_heading() {
  std::printf("%-36s %10s %10s %10s\n", "call", "direct_ns", "through_ns", "extra_ns");
}

template <class Theirs, class Ours>
void compare(const char* name, const Theirs& theirs, const Ours& ours) {
  double direct = std::numeric_limits<double>::infinity();
  double through = direct;
  for (int round = 0; round < rounds; ++round) {
    direct = std::min(direct, nanoseconds_per_call(theirs));
    through = std::min(through, nanoseconds_per_call(ours));
  }
  std::printf("%-36s %10.1f %10.1f %10.1f\n", name, direct, through, through - direct);
}

}  // namespace tilefly::overhead
