// A function of each element that runs inside the kernel which loads or stores it.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "problem/layout.hpp"

namespace tilefly {

struct FusedFunction {
  /// In problem text, and so in wisdom's keys: a sample's name, or else a checksum of the source.
  std::string name{};

  /// Device code that may use kernels/graph/access.cuh. It defines the struct Load, Middle or Store, as
  /// kernels/copy/operand.cuh does. Each call gets the offset of an element, by the operand's strides.
  std::string source{};
  /// Lines for any other headers. They are apart, since the source may go in a namespace.
  std::string includes{};

  double instructions = 0;  ///< For each element.
  double bytes = 0;         ///< That all its calls together move in memory.

  /// The arrays that it finds in Run::bindings, for which measuring supplies scratch memory.
  struct BoundArray {
    std::size_t word = 0;
    Extent extent{};
  };
  std::vector<BoundArray> arrays{};

  /// The same for the CPU, if all that it does is to map a value of the operand's own array.
  std::complex<double> (*on_host)(std::complex<double> value, std::int64_t offset) = nullptr;

  [[nodiscard]] std::string code() const { return includes + source; }
};

using FunctionPointer = std::shared_ptr<const FusedFunction>;

/// Names it after its source.
FunctionPointer share(FusedFunction function);

/// The function that problem text calls "ramp": it multiplies by 1 + (offset mod 7) / 8, so a wrong offset
/// shows. `role` is "Load", "Middle" or "Store", and `count` is the elements in its array.
FunctionPointer ramp_function(std::string_view role, DType type, double count);

}  // namespace tilefly
