// Several axes are swept one after another. Loops around them, and the outer axes while the inner ones are
// transformed, are cut into blocks that stay in the cache from one sweep to the next.
#include "solvers/fft/cpu/task.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Half of a small L2 cache, which also holds the input as it streams through.
constexpr std::int64_t block_bytes = 256 << 10;
/// A block of many items has a multiple of this, so that bundles across them are full.
constexpr std::int64_t most_lanes = 16;
/// Dividing a sweep among threads and loops, which matters only beside one small array.
constexpr double sweep_start_cycles = 100;
/// What the sweeps of a small grid take over their estimates: few of its bundles are full, or aligned.
constexpr double small_grid_factor = 2.2;

std::int64_t bytes_of(DType type, std::int64_t count) {
  return checked_multiply(count, static_cast<std::int64_t>(size_of(type)));
}

/// The outermost loop, in blocks.
class Blocks final : public Task {
 public:
  Blocks(const KernelSet& kernels, FftProblem problem, std::int64_t items) {
    const Axis loop = problem.loops.front();
    count_ = divide_up(loop.length, items);
    in_step_ = bytes_of(input_type(problem), items * loop.in_stride);
    out_step_ = bytes_of(output_type(problem), items * loop.out_stride);
    const auto task_for = [&](std::int64_t length) {
      problem.loops.front().length = length;
      return make_task(kernels, canonical(problem));
    };
    block_ = task_for(items);
    if (loop.length % items != 0) last_block_ = task_for(loop.length % items);
    cycles_each_ = block_->cycles();
  }

  [[nodiscard]] double cycles() const override { return static_cast<double>(count_) * cycles_each_; }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return std::max(thread_split(threads).scratch_bytes(*block_),
                    last_block_ ? last_block_->scratch_bytes(threads) : 0);
  }

  [[nodiscard]] std::string describe() const override { return format("blocks({})", block_->describe()); }

  std::size_t make_tables() override {
    return block_->make_tables() + (last_block_ ? last_block_->make_tables() : 0);
  }

  void run(const std::byte* in, std::byte* out, Resources resources) const override {
    thread_split(resources.threads)
        .run(resources.scratch, *block_, [&](std::int64_t begin, std::int64_t end, Resources own) {
          for (std::int64_t index = begin; index < end; ++index) {
            block_->run(in + index * in_step_, out + index * out_step_, own);
          }
        });
    if (last_block_)
      last_block_->run(in + (count_ - 1) * in_step_, out + (count_ - 1) * out_step_, resources);
  }

 private:
  [[nodiscard]] ThreadSplit thread_split(int threads) const {
    return {count_ - (last_block_ ? 1 : 0), cycles_each_, threads, ThreadSplit::divisible};
  }

  std::int64_t count_ = 0;
  std::int64_t in_step_ = 0;
  std::int64_t out_step_ = 0;
  double cycles_each_ = 0;
  TaskPointer block_;
  TaskPointer last_block_;  ///< If it is shorter than the others.
};

/// Where the first of two tasks leaves its results for the second.
enum class Between : std::uint8_t { output, input, scratch };

class Sequence final : public Task {
 public:
  Sequence(const KernelSet& kernels, const FftProblem& first, const FftProblem& second, Between between)
      : first_(make_task(kernels, canonical(first))),
        second_(make_task(kernels, canonical(second))),
        between_(between),
        middle_bytes_(between == Between::scratch ? padded(bytes_of(output_type(first), output_count(first)))
                                                  : 0) {}

  [[nodiscard]] double cycles() const override { return first_->cycles() + second_->cycles(); }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return middle_bytes_ + std::max(first_->scratch_bytes(threads), second_->scratch_bytes(threads));
  }

  [[nodiscard]] std::string describe() const override {
    return first_->describe() + ", " + second_->describe();
  }
  std::size_t make_tables() override { return first_->make_tables() + second_->make_tables(); }

  void run(const std::byte* in, std::byte* out, Resources resources) const override {
    std::byte* middle = out;
    if (between_ == Between::input) middle = const_cast<std::byte*>(in);
    if (between_ == Between::scratch) middle = resources.take(middle_bytes_);
    first_->run(in, middle, resources);
    second_->run(middle, out, resources);
  }

 private:
  TaskPointer first_;
  TaskPointer second_;
  Between between_;
  std::int64_t middle_bytes_;
};

std::vector<Axis*> dimensions_of(FftProblem& problem) {
  std::vector<Axis*> dimensions;
  for (Axis& axis : problem.loops) dimensions.push_back(&axis);
  for (Axis& axis : problem.axes) dimensions.push_back(&axis);
  return dimensions;
}

/// Gives the input dense strides, in the order of the output's.
void make_input_dense(FftProblem& problem) {
  std::vector<Axis*> dimensions = dimensions_of(problem);
  std::ranges::stable_sort(dimensions, {}, [](const Axis* axis) { return std::abs(axis->out_stride); });
  std::int64_t stride = 1;
  for (Axis* axis : dimensions) {
    axis->in_stride = stride;
    stride *= axis == &problem.axes.back() ? input_length(problem, problem.axes.size() - 1) : axis->length;
  }
}

/// The first axis comes last, except in a complex-to-real transform, where the halved one must.
TaskPointer make_sequence(const KernelSet& kernels, const FftProblem& problem) {
  const std::size_t rank = problem.axes.size();
  FftProblem first = problem;
  FftProblem second = problem;
  first.scale = 1;
  first.conjugate_output = false;
  second.conjugate_input = false;
  if (problem.kind != FftKind::complex_to_real) {
    for (Axis* axis : dimensions_of(second)) axis->in_stride = axis->out_stride;
    return std::make_unique<Sequence>(kernels, along_axes(first, 1, rank), along_axes(second, 0, 1),
                                      Between::output);
  }
  const bool overwrite = problem.in_place || problem.hermitian_scratch_input;
  if (!overwrite) make_input_dense(second);
  second.hermitian_scratch_input = true;
  const std::vector<Axis*> written = dimensions_of(first);
  const std::vector<Axis*> read = dimensions_of(second);
  for (std::size_t index = 0; index < written.size(); ++index)
    written[index]->out_stride = read[index]->in_stride;
  return std::make_unique<Sequence>(kernels, along_axes(first, 0, 1), along_axes(second, 1, rank),
                                    overwrite ? Between::input : Between::scratch);
}

/// How many indices of the outermost loop make a block; all of them if the loop is not worth cutting.
std::int64_t items_in_block(const FftProblem& problem) {
  const Axis& loop = problem.loops.front();
  const auto encloses = [&](const Axis& axis) {
    return std::abs(loop.out_stride) > std::abs(axis.out_stride);
  };
  if (!std::ranges::all_of(problem.axes, encloses)) return loop.length;
  const std::int64_t items =
      block_bytes / bytes_of(output_type(problem), output_count(problem) / loop.length);
  return items > most_lanes ? items / most_lanes * most_lanes : std::max<std::int64_t>(items, 1);
}

TaskPointer make_sweeps(const KernelSet& kernels, const FftProblem& problem) {
  if (problem.axes.size() == 1) return make_sweep(kernels, problem);
  if (!problem.loops.empty()) {
    const std::int64_t items = items_in_block(problem);
    if (items < problem.loops.front().length) return std::make_unique<Blocks>(kernels, problem, items);
  }
  return make_sequence(kernels, problem);
}

}  // namespace

bool lines_stay_in_place(const FftProblem& problem) {
  const std::size_t in_bytes = size_of(input_type(problem));
  const std::size_t out_bytes = size_of(output_type(problem));
  FftProblem rest = problem;
  if (in_bytes != out_bytes) {
    // The reals of a line must lie within its half spectrum.
    if (rest.axes.back().in_stride != 1 || rest.axes.back().out_stride != 1) return false;
    rest.axes.pop_back();
  }
  return std::ranges::all_of(dimensions_of(rest), [&](const Axis* axis) {
    return axis->in_stride * in_bytes == axis->out_stride * out_bytes;
  });
}

TaskPointer make_task(const KernelSet& kernels, const FftProblem& problem) {
  if (problem.axes.empty()) {
    // A scaled copy is a transform of length 1, and Hartley's keeps a real as it is.
    FftProblem copy = problem;
    copy.axes.emplace_back();
    if (problem.kind == FftKind::real_to_real) copy.real_kinds = {RealKind::hartley};
    return make_sweep(kernels, copy);
  }
  TaskPointer sweeps = make_sweeps(kernels, problem);
  TaskPointer dense = make_dense_task(kernels, problem);
  const auto axes = static_cast<double>(problem.axes.size());
  const double swept = sweeps->cycles() * (axes > 1 ? small_grid_factor : 1) + axes * sweep_start_cycles;
  return dense && dense->cycles() <= swept ? std::move(dense) : std::move(sweeps);
}

}  // namespace tilefly::cpu_fft
