// The steps of kernels/signal, on the CPU or the GPU as the target says.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gpu/kernel.hpp"
#include "kernels/signal/arguments.cuh"
#include "planner/solver.hpp"
#include "solvers/signal/cpu_steps.hpp"

namespace tilefly::signal {

using namespace kernels::signal;

class RowKernel {
 public:
  /// `name` is one of TILEFLY_SIGNAL_STEPS.
  RowKernel(const std::string& name, const Target& target);

  /// The caller gives the rows' count and length.
  template <class Arguments>
  void operator()(Arguments arguments, gpu::Stream stream) const {
    cut_into_pieces(arguments.rows);
    if (kernel_) {
      kernel_->launch(blocks_for(arguments.rows), arguments, stream);
    } else {
      run_on_cpu(&arguments, arguments.rows);
    }
  }

 private:
  void cut_into_pieces(Rows& rows) const;
  static std::int64_t blocks_for(const Rows& rows);
  void run_on_cpu(const void* arguments, const Rows& rows) const;

  std::optional<gpu::Kernel> kernel_;
  const SignalStep* cpu_step_ = nullptr;
  int threads_;
};

/// What a step's estimate depends on.
struct Load {
  std::int64_t rows = 0;
  double bytes = 0;       ///< Read and written.
  double operations = 0;  ///< Fused multiplications, each with a load from L1.
  DType type = DType::f32;
};

/// On the GPU, or on one thread of the CPU.
double step_seconds(const Load& load, const Target& target);

/// What `count` values of an array amount to: with a long stride, each drags its neighbours along.
double strided_bytes(std::int64_t count, DType type, std::int64_t stride);

/// Constants, where the target computes.
struct Table {
  std::shared_ptr<std::byte> memory;
  std::size_t bytes = 0;
};

/// In the precision of `type`.
Table make_table(std::span<const double> values, DType type, const Target& target);

}  // namespace tilefly::signal
