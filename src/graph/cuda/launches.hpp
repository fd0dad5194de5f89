// A step that is a few kernels in a row, which share scratch memory.
#pragma once

#include <string>
#include <vector>

#include "graph/graph_plan.hpp"
#include "graph/source/body.hpp"
#include "graph/source/functions.hpp"

namespace tilefly::graph {

/// One instance of a template in kernels/graph/ that takes StepArguments.
struct Launch {
  std::string_view header;  ///< Without its folder and extension.
  std::string_view function;
  std::string template_arguments;
  std::string definitions;  ///< What those arguments name, beyond the functions.
  std::int64_t blocks = 1;
  std::size_t shared_bytes = 0;
  int least_blocks = 1;  ///< On a multiprocessor, which caps the registers.
};

class Launches {
 public:
  explicit Launches(const Context& context) : target_(context.target) {}

  [[nodiscard]] const gpu::DeviceProperties& properties() const { return target_.device->properties(); }

  /// The offset of some more scratch memory.
  std::size_t reserve(std::size_t bytes);

  /// Each run starts by filling all that has been reserved so far with zeros.
  void clear_reserved() { cleared_bytes_ = bytes_; }

  /// Compiles the next kernel.
  void add(const Functions& functions, const Launch& launch);

  [[nodiscard]] Plan plan(std::string solver, std::string variant) const;

 private:
  struct Compiled {
    gpu::Kernel kernel;
    Binder binder;
    std::int64_t blocks;
  };

  Target target_;
  std::vector<Compiled> kernels_;
  std::size_t bytes_ = 0;
  std::size_t cleared_bytes_ = 0;
};

/// The struct that combines two values on the device. There is none for Combine::last.
std::string_view device_combine(Combine combine);

}  // namespace tilefly::graph
