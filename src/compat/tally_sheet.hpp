// The counts behind `tilefly exec --report`, in memory that every process of the program shares. So they
// outlive a crash or an _exit, and need no handler at exit.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "compat/placement.hpp"

namespace tilefly::compat {

/// Names a file that holds one TallySheet. It is no interface: `tilefly exec` sets it.
inline constexpr const char* tally_variable = "TILEFLY_PRIVATE_TALLY";

struct TallyRow {
  std::atomic<std::uint64_t> key;  ///< 0 while the row is free.
  std::array<char, 32> routine;
  Placement placement;
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> nanoseconds;
};

/// A hash table, empty when all its bytes are 0. It has a row for every routine with every placement.
struct TallySheet {
  std::array<TallyRow, 4096> rows;
};

constexpr std::string_view text_of(Executor executor) {
  if (executor == Executor::passed_on) return "passed on";
  return executor == Executor::cpu ? "CPU" : "GPU";
}

}  // namespace tilefly::compat
