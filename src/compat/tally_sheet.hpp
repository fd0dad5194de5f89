// The counts behind `tilefly exec --report`, in memory that every process of the program shares. So they
// outlive a crash or an _exit, and need no handler at exit.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace tilefly::compat {

/// Names a file that holds one TallySheet. It is no interface: `tilefly exec` sets it.
inline constexpr const char* tally_variable = "TILEFLY_PRIVATE_TALLY";

/// Stands for the shapes that have no row of their own.
inline constexpr std::string_view other_shapes = "other shapes";

struct TallyRow {
  std::atomic<std::uint64_t> key;  ///< 0 while the row is free.
  std::array<char, 32> routine;
  std::array<char, 96> shape;
  std::array<char, 16> where;
  std::array<char, 96> because;
  std::atomic<std::uint64_t> calls;
  /// Seconds; but operations for calls that only queue their work, since timing those would hold up the GPU.
  std::atomic<double> cost;
  std::atomic<double> saving;  ///< The seconds that the model expects a GPU to save.
  bool is_queued;
};

/// A hash table, empty when all its bytes are 0.
struct TallySheet {
  /// The other rows are enough for every routine with every reason.
  static constexpr std::uint64_t most_shapes = 4096;

  std::array<TallyRow, 2 * most_shapes> rows;
  std::atomic<std::uint64_t> shapes;
  std::atomic<std::uint64_t> processes;  ///< That have loaded the drop-ins.
};

}  // namespace tilefly::compat
