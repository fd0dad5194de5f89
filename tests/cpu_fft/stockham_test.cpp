// Stockham's algorithm on whole arrays, whether or not the estimates would choose it.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "base/checked.hpp"
#include "cpu_fft/engine.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/task.hpp"

namespace tilefly::cpu_fft {
namespace {

using Shape = std::vector<std::int64_t>;

constexpr FftKind fourier_kinds[] = {FftKind::complex, FftKind::real_to_complex, FftKind::complex_to_real};

std::vector<std::size_t> all_axes(const Shape& shape) {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

FftProblem with_factors(FftProblem problem) {
  problem.scale = -0.375;
  problem.conjugate_input = is_complex(input_type(problem));
  problem.conjugate_output = is_complex(output_type(problem));
  return problem;
}

/// Zeros, followed by a page that may not be touched.
class Fenced {
 public:
  explicit Fenced(std::int64_t bytes)
      : page_(sysconf(_SC_PAGESIZE)),
        bytes_(round_up(bytes, page_)),
        start_(static_cast<std::byte*>(
            mmap(nullptr, bytes_ + page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    EXPECT_EQ(mprotect(start_ + bytes_, page_, PROT_NONE), 0);
  }
  ~Fenced() { munmap(start_, bytes_ + page_); }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;

  [[nodiscard]] std::span<std::byte> last(std::int64_t bytes) const {
    return std::span(start_, bytes_).last(bytes);
  }

 private:
  std::int64_t page_;
  std::int64_t bytes_;
  std::byte* start_;
};

TEST_P(Engine, StockhamOnLines) {
  Shape lengths(66);
  std::iota(lengths.begin(), lengths.end(), 1);
  // Every radix in a later stage, and three stages with and without partial vectors.
  for (const std::int64_t length : {81, 100, 121, 144, 169, 196, 225, 256, 2 * 61, 12 * 17, 343, 512})
    lengths.push_back(length);
  for (const std::int64_t length : lengths) {
    for (const FftKind kind : fourier_kinds) {
      FftProblem problem = dense(kind, {length}, {0});
      if (draw(0, 1) == 1) problem = with_factors(problem);
      problem.in_place = draw(0, 1) == 1;
      const TaskPointer task = make_dense_task(kernels_for(set()), problem);
      ASSERT_NE(task, nullptr) << length;
      task->make_tables();
      expect_right(problem, *task, std::bind_front(&Task::run, task.get()));
    }
  }
}

TEST_P(Engine, StockhamOnGrids) {
  const std::vector<Shape> shapes{{2, 1},  {3, 2},  {8, 8},  {10, 10}, {5, 12},   {7, 9},    {17, 6},
                                  {6, 19}, {4, 38}, {3, 92}, {18, 20}, {4, 4, 4}, {3, 5, 7}, {2, 3, 4, 6}};
  for (const Shape& shape : shapes) {
    for (const FftKind kind : fourier_kinds) {
      const FftProblem plain = dense(kind, shape, all_axes(shape));
      FftProblem dressed = with_factors(plain);
      dressed.in_place = kind == FftKind::complex;
      for (const FftProblem& problem : {plain, dressed}) {
        const TaskPointer task = make_dense_task(kernels_for(set()), problem);
        ASSERT_NE(task, nullptr);
        task->make_tables();
        expect_right(problem, *task, std::bind_front(&Task::run, task.get()));
      }
    }
  }
}

TEST_P(Engine, StockhamTakesOnlyOneSmallRowMajorArray) {
  const FftProblem grid = dense(FftKind::complex, {4, 6}, {0, 1});
  FftProblem gaps = grid;
  gaps.axes[0].out_stride = 7;
  FftProblem centered = grid;
  centered.axes[1].in_origin = 3;
  for (const FftProblem& problem :
       {gaps, centered, dense(FftKind::complex, {4, 6}, {1}), dense(FftKind::complex, {67}, {0}),
        dense(FftKind::complex, {17 * 19}, {0}), dense(FftKind::complex, {1 << 16}, {0})}) {
    EXPECT_EQ(make_dense_task(kernels_for(set()), problem), nullptr);
  }
  EXPECT_EQ(make_task(kernels_for(set()), dense(FftKind::complex, {64}, {0}))->describe().find("stockham"),
            0);
}

// Guard bands do not show a load of a whole vector whose last lanes go unused.
TEST_P(Engine, StockhamReadsNothingPastAnArray) {
  constexpr std::int64_t room = 1 << 16;
  const Fenced input(room);
  const Fenced output(room);
  const Fenced scratch(room);
  for (std::int64_t length = 1; length <= 66; ++length) {
    for (const Shape& shape : {Shape{length}, Shape{3, length}}) {
      for (const FftKind kind : fourier_kinds) {
        const FftProblem problem = dense(kind, shape, all_axes(shape));
        const TaskPointer task = make_dense_task(kernels_for(set()), problem);
        task->make_tables();
        const std::span<std::byte> out = output.last(output_count(problem) * size_of(output_type(problem)));
        std::ranges::fill(out, std::byte{0xff});
        task->run(input.last(input_count(problem) * size_of(input_type(problem))).data(), out.data(),
                  {.scratch = scratch.last(task->scratch_bytes(1)).data(), .threads = 1});
        ASSERT_EQ(std::ranges::count(out, std::byte{0xff}), 0) << task->describe();
      }
    }
  }
}

}  // namespace
}  // namespace tilefly::cpu_fft
