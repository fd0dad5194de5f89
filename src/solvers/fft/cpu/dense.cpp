// Stockham's algorithm in its two roles: as a whole problem, and as the transform of a single line.
#include "solvers/fft/cpu/stockham.hpp"
#include "solvers/fft/cpu/task.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

Ends ends_before(bool conjugate, std::int64_t ahead) {
  return {.ahead = static_cast<std::int32_t>(ahead), .conjugate_in = conjugate};
}

Ends ends_after(double scale, bool conjugate, std::int64_t ahead) {
  return {.scale = scale,
          .ahead = static_cast<std::int32_t>(ahead),
          .conjugate_out = conjugate,
          .changes_output = scale != 1 || conjugate};
}

class DenseTask final : public Task {
 public:
  DenseTask(const Kernels& kernels, std::span<const std::int64_t> shape, const FftProblem& problem)
      : stockham_(kernels, shape, problem.kind),
        before_(ends_before(problem.conjugate_input, 0)),
        after_(ends_after(problem.scale, problem.conjugate_output, 0)) {}

  [[nodiscard]] double cycles() const override { return stockham_.cycles(); }
  [[nodiscard]] std::int64_t scratch_bytes(int /*threads*/) const override {
    return stockham_.scratch_bytes();
  }
  [[nodiscard]] std::string describe() const override { return stockham_.describe(); }
  std::size_t make_tables() override { return stockham_.make_tables(); }

  void run(const std::byte* in, std::byte* out, Resources resources) const override {
    stockham_.run(in, out, resources.scratch, before_, after_);
  }

 private:
  Stockham stockham_;
  Ends before_;
  Ends after_;
};

class DenseLine final : public Transform {
 public:
  DenseLine(const Kernels& kernels, std::int64_t length, FftKind kind)
      : width_(Width::single(kernels)),
        in_length_(kind == FftKind::complex_to_real ? length / 2 + 1 : length),
        out_length_(kind == FftKind::real_to_complex ? length / 2 + 1 : length),
        line_bytes_(width_.buffer_bytes(length)),
        stockham_(kernels, {&length, 1}, kind) {}

  [[nodiscard]] double cycles() const override { return call_cycles + stockham_.cycles(); }

  [[nodiscard]] std::int64_t scratch_bytes(int /*threads*/) const override {
    return line_bytes_ + stockham_.scratch_bytes();
  }

  [[nodiscard]] std::string describe() const override { return stockham_.describe(); }
  std::size_t make_tables() override { return stockham_.make_tables(); }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    std::byte* const line = resources.take(line_bytes_);
    const bool direct_in = width_.is_gapless(in);
    const bool direct_out = width_.is_gapless(out);
    if (!direct_in) width_.copy(in, width_.buffer(line, in.parts), in_length_, 1);
    stockham_.run(direct_in ? in.data : line, direct_out ? out.data : line, resources.scratch,
                  direct_in ? ends_before(in.conjugate, in.ahead) : Ends{},
                  direct_out ? ends_after(out.scale, out.conjugate, out.ahead) : Ends{});
    if (!direct_out) width_.copy(width_.buffer(line, out.parts), out, out_length_, 1);
  }

 private:
  Width width_;
  std::int64_t in_length_;
  std::int64_t out_length_;
  std::int64_t line_bytes_;
  Stockham stockham_;
};

bool is_row_major(const FftProblem& problem) {
  std::int64_t in_stride = 1;
  std::int64_t out_stride = 1;
  for (std::size_t index = problem.axes.size(); index-- > 0;) {
    const Axis& axis = problem.axes[index];
    if (axis.in_stride != in_stride || axis.out_stride != out_stride) return false;
    if (axis.in_origin != 0 || axis.out_origin != 0) return false;
    in_stride *= input_length(problem, index);
    out_stride *= output_length(problem, index);
  }
  return true;
}

}  // namespace

TaskPointer make_dense_task(const KernelSet& kernels, const FftProblem& problem) {
  if (!problem.loops.empty() || problem.kind == FftKind::real_to_real || !is_row_major(problem))
    return nullptr;
  const Kernels& precision = is_double(problem.precision) ? kernels.f64 : kernels.f32;
  std::vector<std::int64_t> shape;
  for (const Axis& axis : problem.axes) shape.push_back(axis.length);
  if (!Stockham::suits(precision, shape)) return nullptr;
  return std::make_unique<DenseTask>(precision, shape, problem);
}

TransformPointer make_dense_line(const Kernels& kernels, std::int64_t length, FftKind kind) {
  if (!Stockham::suits(kernels, {&length, 1})) return nullptr;
  return std::make_unique<DenseLine>(kernels, length, kind);
}

}  // namespace tilefly::cpu_fft
