#include "cpu_fft/engine.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/format.hpp"
#include "cpu_fft/direct_sums.hpp"
#include "problem/problem.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/task.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Bytes of all ones are NaN in both precisions.
constexpr std::byte untouched{0xff};
/// Up to this length every input is drawn and every output summed.
constexpr std::int64_t longest_whole_check = 150;
constexpr std::int64_t samples = 13;

/// Where an array's elements are, in bytes from its first, in the order that direct_sums uses.
struct Places {
  DType type;
  std::vector<std::int64_t> offsets{0};

  void add_axis(std::int64_t length, std::int64_t stride) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t index = 0; index < length; ++index)
        longer.push_back(offset + index * stride * size_of(type));
    }
    offsets = std::move(longer);
  }
};

/// Both arrays of a problem in one block, with guard bands, and aligned only to one real.
class Memory {
 public:
  explicit Memory(const FftProblem& problem) : in_{input_type(problem)}, out_{output_type(problem)} {
    for (const Axis& loop : problem.loops) {
      in_.add_axis(loop.length, loop.in_stride);
      out_.add_axis(loop.length, loop.out_stride);
    }
    for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
      in_.add_axis(input_length(problem, axis), problem.axes[axis].in_stride);
      out_.add_axis(output_length(problem, axis), problem.axes[axis].out_stride);
    }
    const std::int64_t guard = 2 * cache_line_bytes + size_of(problem.precision);
    const auto [in_least, in_most] = std::ranges::minmax(in_.offsets);
    const auto [out_least, out_most] = std::ranges::minmax(out_.offsets);
    in_start_ = guard - std::min(in_least, out_least);
    out_start_ = problem.in_place ? in_start_ : in_start_ + in_most + guard - out_least;
    bytes_.assign(std::max(in_start_ + in_most, out_start_ + out_most) + guard, untouched);
  }

  void set_input(const Values& values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      const std::complex<float> single(values[index]);
      const std::complex<double> twice(values[index]);
      std::memcpy(&bytes_[in_start_ + in_.offsets[index]],
                  is_double(in_.type) ? static_cast<const void*>(&twice) : &single, size_of(in_.type));
    }
  }

  [[nodiscard]] Values input() const { return read(in_, in_start_); }
  [[nodiscard]] Values output() const { return read(out_, out_start_); }

  void run(const Node& node, const Runner& runner, int threads) {
    CacheLine garbage{};
    garbage.bytes.fill(untouched);
    std::vector<CacheLine> scratch(node.scratch_bytes(threads) / cache_line_bytes + 1, garbage);
    runner(&bytes_[in_start_], &bytes_[out_start_],
           {.scratch = reinterpret_cast<std::byte*>(scratch.data()), .threads = threads});
    EXPECT_TRUE(scratch.back().bytes == garbage.bytes) << "wrote past the scratch";
  }

  /// Everything that a run may not change.
  [[nodiscard]] std::vector<std::byte> surroundings() const {
    std::vector<std::byte> rest = bytes_;
    const auto blank = [&](const Places& places) {
      for (const std::int64_t offset : places.offsets)
        std::memset(&rest[out_start_ + offset], 0, size_of(places.type));
    };
    blank(out_);
    if (in_start_ == out_start_) blank(in_);
    return rest;
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  [[nodiscard]] Values read(const Places& places, std::int64_t start) const {
    Values values;
    for (const std::int64_t offset : places.offsets) {
      std::complex<float> single;
      std::complex<double> twice;
      std::memcpy(is_double(places.type) ? static_cast<void*>(&twice) : &single, &bytes_[start + offset],
                  size_of(places.type));
      values.emplace_back(is_double(places.type) ? twice : std::complex<double>(single));
    }
    return values;
  }

  Places in_;
  Places out_;
  std::int64_t in_start_ = 0;
  std::int64_t out_start_ = 0;
  std::vector<std::byte> bytes_;
};

/// The error over the sampled outputs, relative to the typical output. NaN if any output is.
double relative_error(const Values& found, const Values& expected, std::int64_t line_length,
                      std::int64_t sampling) {
  long double squared_error = 0;
  long double squared_size = 0;
  long double compared = 0;
  for (std::int64_t index = 0; index < std::ssize(found); ++index) {
    squared_size += std::norm(found[index]);
    if (index % line_length % sampling != 0) continue;
    squared_error += std::norm(found[index] - expected[index]);
    ++compared;
  }
  return static_cast<double>(std::sqrt(squared_error / compared * found.size() / squared_size));
}

/// NaN in the imaginary parts that lines of a half spectrum must ignore.
Values with_ignored_parts_spoiled(const FftProblem& problem, Values values) {
  if (problem.kind != FftKind::complex_to_real || problem.axes.size() > 1 || problem.axes[0].in_stride == 0)
    return values;
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    if (2 * (index % input_length(problem, 0)) % problem.axes[0].length == 0)
      values[index].imag(std::nanl(""));
  }
  return values;
}

std::string name_of_case(const testing::TestParamInfo<Engine::ParamType>& info) {
  return format("{}_{}", cpu::instruction_sets()[std::get<0>(info.param)].name,
                name_of(std::get<1>(info.param)));
}

auto all_cases() {
  return testing::Combine(testing::Range<std::size_t>(0, cpu::instruction_sets().size()),
                          testing::Values(DType::f32, DType::f64));
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Cpu, Engine, all_cases(), name_of_case);
INSTANTIATE_TEST_SUITE_P(Cpu, LargeEngine, all_cases(), name_of_case);

void Engine::SetUp() {
  if (!set().available) GTEST_SKIP() << "this CPU lacks " << set().name;
}

FftProblem Engine::dense(FftKind kind, const std::vector<std::int64_t>& shape,
                         const std::vector<std::size_t>& transformed) {
  FftProblem problem{.kind = kind, .precision = precision()};
  Axis next{.length = 1, .in_stride = 1, .out_stride = 1};
  for (std::size_t index = shape.size(); index-- > 0;) {
    next.length = shape[index];
    Axes& list = std::ranges::count(transformed, index) != 0 ? problem.axes : problem.loops;
    list.insert(list.begin(), next);
    const bool halved = &list == &problem.axes && list.size() == 1;
    next.in_stride *= halved ? input_length(problem, 0) : next.length;
    next.out_stride *= halved ? output_length(problem, 0) : next.length;
  }
  return problem;
}

std::int64_t Engine::draw(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random_() % (most - least + 1));
}

void Engine::expect_right(const FftProblem& problem) {
  const TaskPointer task = make_task(kernels_for(set()), canonical(problem));
  task->make_tables();
  expect_right(problem, *task, std::bind_front(&Task::run, task.get()));
}

void Engine::expect_right(const FftProblem& problem, const Node& node, const Runner& run) {
  SCOPED_TRACE(to_text(Problem(problem)) + " by " + node.describe());
  const std::int64_t line_length = problem.axes.empty() ? 1 : output_length(problem, problem.axes.size() - 1);
  const auto check = [&](std::int64_t sparseness, std::int64_t sampling) {
    Values values(input_count(problem));
    std::uniform_real_distribution<double> part(-1, 1);
    for (std::int64_t index = 0; index < std::ssize(values); index += draw(1, sparseness)) {
      values[index] = {part(random_), part(random_)};
    }
    Memory memory(problem);
    memory.set_input(values);
    const Values expected = direct_sums(problem, memory.input(), sampling);
    memory.set_input(with_ignored_parts_spoiled(problem, memory.input()));
    const Memory before = memory;
    memory.run(node, run, 1);
    // The typical error is about the root of the number of passes; this leaves room for few outputs.
    const double bound = roundoff() * (4 + std::log2(element_count(problem.axes)) / 2);

    EXPECT_LE(relative_error(memory.output(), expected, line_length, sampling), bound);
    EXPECT_TRUE(memory.surroundings() == before.surroundings()) << "changed more than the output";
    for (const int threads : {2, 5}) {
      Memory again = before;
      again.run(node, run, threads);
      EXPECT_TRUE(again.bytes() == memory.bytes()) << "other bits on " << threads << " threads";
    }
  };
  if (line_length <= longest_whole_check) {
    check(1, 1);
  } else {
    // Every input against a few outputs, and a few inputs against every output.
    check(1, line_length / samples | 1);
    check(2 * line_length / samples, 1);
  }
}

}  // namespace tilefly::cpu_fft
