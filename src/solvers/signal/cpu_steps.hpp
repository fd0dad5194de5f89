// The steps of kernels/signal for each instruction set. Plain data only: see cpu/instruction_sets.hpp.
#pragma once

#include <cstdint>

#include "cpu/instruction_sets.hpp"
#include "kernels/signal/arguments.cuh"

namespace tilefly::signal {

/// How many values of a row one thread takes at a time: enough to hide the search for the row.
inline constexpr std::int64_t signal_piece = 8192;

/// Of the blocks of some thousand values that a buffer divides into.
struct Peaks {
  kernels::outliers::Key highest = 0;
  /// Of the blocks that are not all 0. It is 1 if several of a block's own values lie far under its peak.
  kernels::outliers::Key lowest = kernels::outliers::no_outliers;
};

/// For the steps `measure`, which only the CPU has. Its one row is of real values.
struct MeasureArguments {
  kernels::signal::Rows rows = {};
  const void* values = nullptr;
  Peaks* peaks = nullptr;
};

struct SignalStep {
  const char* name;  ///< Null after the last.
  /// The pieces from `begin` to `end`, numbered through all rows.
  void (*run)(const void* arguments, std::int64_t begin, std::int64_t end);
};

TILEFLY_DECLARE_FOR_EACH_SET(const SignalStep* const signal_steps)

const SignalStep* steps_for(const cpu::InstructionSet& set);

}  // namespace tilefly::signal
