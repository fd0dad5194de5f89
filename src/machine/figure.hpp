// A number that describes a machine, and how far it can be trusted.
#pragma once

namespace tilefly::machine {

struct Figure {
  double value = 0;
  bool is_measured = false;

  // NOLINTNEXTLINE(google-explicit-constructor,misc-explicit-constructor): estimates use it as a number
  constexpr operator double() const { return value; }
};

/// Timed on such a machine.
constexpr Figure measured(double value) { return {.value = value, .is_measured = true}; }

/// From a data sheet, or carried over from a machine that was timed.
constexpr Figure nominal(double value) { return {.value = value}; }

}  // namespace tilefly::machine
