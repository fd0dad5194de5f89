// Strided copies against a loop over every index: on the CPU, on the GPU and between them.
#include <algorithm>
#include <cstring>
#include <random>

#include "api/arrays.hpp"
#include "api/solver_table.hpp"
#include "planner/planner.hpp"
#include "problem/layout.hpp"

namespace tilefly::test {
namespace {

bool can_be_scaled(DType type) { return !is_half(type) && !is_exact(type); }

class RandomCopies {
 public:
  /// Axes in any order, with gaps, reversals and repeated inputs.
  CopyProblem next(bool with_origins_and_scale) {
    CopyProblem copy{.type = static_cast<DType>(1 + below(TILEFLY_BOOL))};
    const int rank = below(with_origins_and_scale ? 10 : 9);
    for (int room = 6000; std::ssize(copy.axes) < rank;) {
      const int length = 1 + below(std::min(room, rank > 4 ? 3 : below(2) == 0 ? 4 : 150));
      copy.axes.push_back({.length = length});
      room /= length;
    }
    lay_out(copy.axes, &Axis::in_stride);
    lay_out(copy.axes, &Axis::out_stride);
    for (Axis& axis : copy.axes) {
      if (below(10) == 0) axis.in_stride = 0;
      if (with_origins_and_scale && below(3) == 0) axis.in_origin = below(axis.length);
      if (with_origins_and_scale && below(3) == 0) axis.out_origin = below(axis.length);
    }
    copy.conjugate = is_complex(copy.type) && below(2) == 0;
    if (with_origins_and_scale && can_be_scaled(copy.type) && below(2) == 0) copy.scale = 0.25;
    return copy;
  }

  int below(std::int64_t limit) { return static_cast<int>(random_() % static_cast<std::uint64_t>(limit)); }

 private:
  void lay_out(Axes& axes, std::int64_t Axis::* member) {
    std::ranges::shuffle(axes, random_);
    std::int64_t stride = below(5) == 0 ? 2 : 1;
    for (Axis& axis : axes) {
      axis.*member = below(5) == 0 ? -stride : stride;
      stride = stride * axis.length + (below(4) == 0 ? 1 : 0);
    }
  }

  std::mt19937_64 random_{1};
};

/// Memory for a layout, with a guard on both sides. The guard in front leaves a complex array misaligned, or
/// not.
struct Side {
  Side(const Layout& array, std::int32_t memory, std::size_t guard)
      : layout(array),
        start(static_cast<std::int64_t>(guard * size_of(real_of(array.type))) - extent_of(array).begin),
        before(counting(extent_of(array).bytes() / sizeof(float) + 8)),
        floats(before, memory) {}

  [[nodiscard]] std::byte* data() const { return reinterpret_cast<std::byte*>(floats.data()) + start; }

  [[nodiscard]] tilefly_array view() const {
    tilefly_array array = tilefly_scalar(data(), static_cast<std::int32_t>(layout.type));
    for (const auto [length, stride] : layout.dimensions) {
      array.shape[array.rank] = length;
      array.stride[array.rank++] = stride;
    }
    return array;
  }

  Layout layout;
  std::int64_t start;
  std::vector<float> before;
  Floats floats;
};

template <class Real>
void scale_element(const CopyProblem& copy, std::byte* element) {
  std::array<Real, 2> parts{};
  std::memcpy(parts.data(), element, size_of(copy.type));
  parts[0] *= static_cast<Real>(copy.scale);
  parts[1] *= static_cast<Real>(copy.conjugate ? -copy.scale : copy.scale);
  std::memcpy(element, parts.data(), size_of(copy.type));
}

void expect_copied(const CopyProblem& copy, const Side& from, const Side& to) {
  std::vector<float> expected = to.before;
  for (std::int64_t element = 0; element < element_count(copy.axes); ++element) {
    const auto size = static_cast<std::int64_t>(size_of(copy.type));
    const auto* source = reinterpret_cast<const std::byte*>(from.before.data()) + from.start;
    auto* target = reinterpret_cast<std::byte*>(expected.data()) + to.start;
    std::int64_t rest = element;
    for (const Axis& axis : copy.axes) {
      source += (rest + axis.in_origin) % axis.length * axis.in_stride * size;
      target += (rest + axis.out_origin) % axis.length * axis.out_stride * size;
      rest /= axis.length;
    }
    std::memcpy(target, source, size_of(copy.type));
    if (can_be_scaled(copy.type))
      (is_double(copy.type) ? scale_element<double> : scale_element<float>)(copy, target);
  }
  EXPECT_EQ(std::memcmp(to.floats.values().data(), expected.data(), expected.size() * sizeof(float)), 0)
      << to_text(canonical(copy));
  EXPECT_EQ(from.floats.values(), from.before);
}

void check_copy(const CopyProblem& copy, std::int32_t from_memory, std::int32_t to_memory,
                const tilefly_options& options) {
  const Side from(layouts_of(copy).front(), from_memory, 2);
  const Side to(layouts_of(copy).back(), to_memory, 1);
  tilefly_array source = from.view();
  source.flags = copy.conjugate ? TILEFLY_CONJUGATE : 0;
  const tilefly_array target = to.view();
  EXPECT_OK(tilefly_copy(&source, &target, &options));
  expect_copied(copy, from, to);
}

void check_solver(const Target& target, std::int32_t memory, int count) {
  RandomCopies copies;
  for (int trial = 0; trial < count; ++trial) {
    const CopyProblem copy = copies.next(true);
    const Side from(layouts_of(copy).front(), memory, trial % 3 == 0 ? 1 : 2);
    const Side to(layouts_of(copy).back(), memory, trial % 4 == 0 ? 1 : 2);
    decide(solver_table(), {.problem = copy, .target = target}).plan->run(Run{}.on({from.data(), to.data()}));
    expect_copied(copy, from, to);
  }
}

TEST(Copies, OnTheCpu) { check_solver({}, TILEFLY_MEMORY_HOST, 1000); }

TEST(Copies, OnTheGpu) {
  SKIP_WITHOUT_GPU();
  const gpu::DeviceScope scope(gpu::open_device(0));
  check_solver({.place = Place::gpu, .device = &gpu::open_device(0)}, TILEFLY_MEMORY_DEVICE,
               on_standin() ? 200 : 2000);
}

TEST(Copies, BetweenHostAndDeviceUnderAnyLimit) {
  SKIP_WITHOUT_GPU();
  RandomCopies copies;
  for (int trial = 0; trial < 60; ++trial) {
    const CopyProblem copy = copies.next(false);
    const std::size_t piece = static_cast<std::size_t>(element_count(copy.axes) / (1 + copies.below(6))) + 1;
    const tilefly_options options = on_gpu(piece * size_of(copy.type));
    check_copy(copy, TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_DEVICE, options);
    check_copy(copy, TILEFLY_MEMORY_DEVICE, TILEFLY_MEMORY_HOST, options);
  }
}

/// As floats these would be signalling NaNs and subnormals, which arithmetic changes.
template <class Integer>
void expect_bits_kept(std::int32_t dtype, std::int32_t memory, const std::array<Integer, 4>& values) {
  constexpr std::size_t floats = sizeof(Integer) == sizeof(float) ? 4 : 8;
  const Floats between(std::vector<float>(2 * floats), memory);
  std::array<Integer, 4> back{};
  const tilefly_array from = view_of(values.data(), dtype, {2, 2});
  const tilefly_array first = view_of(between.data(), dtype, {2, 2});
  const tilefly_array second = view_of(between.data() + floats, dtype, {2, 2}, {1, 2});
  const tilefly_array to = view_of(back.data(), dtype, {2, 2});
  EXPECT_OK(tilefly_copy(&from, &first, nullptr));
  EXPECT_OK(tilefly_copy(&first, &second, nullptr));
  EXPECT_OK(tilefly_copy(&second, &to, nullptr));
  EXPECT_EQ(back, values);
}

TEST(Copies, KeepEveryBitOfAnInteger) {
  for (const std::int32_t memory : {TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_DEVICE}) {
    if (memory == TILEFLY_MEMORY_DEVICE) SKIP_WITHOUT_GPU();
    expect_bits_kept<std::int32_t>(TILEFLY_I32, memory, {0x7F800001, 1, -1, INT32_MIN});
    expect_bits_kept<std::int64_t>(TILEFLY_I64, memory, {0x7FF0000000000001, 1, -1, INT64_MIN});
    expect_bits_kept<std::uint8_t>(TILEFLY_BOOL, memory, {1, 0, 2, 255});
    expect_bits_kept<std::int8_t>(TILEFLY_I8, memory, {1, 0, 2, -128});
    expect_bits_kept<std::int16_t>(TILEFLY_I16, memory, {0x7C01, 1, -1, INT16_MIN});
    expect_bits_kept<std::int16_t>(TILEFLY_CI8, memory, {0x7C01, 1, -1, INT16_MIN});
    expect_bits_kept<std::int32_t>(TILEFLY_CF16, memory, {0x7C017C02, 1, -1, INT32_MIN});
  }
}

const CopyProblem large_transpose{.type = DType::c64,
                                  .axes = {{.length = 1531, .in_stride = 1, .out_stride = 1500},
                                           {.length = 1500, .in_stride = 1533, .out_stride = 1}}};

TEST(Copies, OnManyThreads) {
  tilefly_options options{};
  options.threads = 5;
  check_copy(large_transpose, TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_HOST, options);
}

TEST(Copies, ThatCrossInSeveralPieces) {
  SKIP_WITHOUT_GPU();
  check_copy(large_transpose, TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_DEVICE, {});
}

TEST(LargeCopies, OfOverTwoBillionElementsOnTheGpu) {
  if (test_gpu() != TestGpu::real) GTEST_SKIP() << "this needs a real GPU";
  constexpr std::int64_t rows = (std::int64_t{1} << 31) / 3 + 1000;
  void* data = nullptr;
  if (tilefly_malloc(&data, rows * 3 * sizeof(float), TILEFLY_MEMORY_DEVICE, nullptr) != TILEFLY_OK) {
    GTEST_SKIP() << tilefly_last_error();
  }
  const std::shared_ptr<void> owner(data, tilefly_free);
  const Floats row(counting(3), TILEFLY_MEMORY_DEVICE);
  EXPECT_OK(
      fft(view_of(row.data(), TILEFLY_F32, {rows, 3}, {0, 1}), view_of(data, TILEFLY_F32, {rows, 3}), 0));
  std::vector<float> ends(6);
  const tilefly_array first_and_last = view_of(data, TILEFLY_F32, {2, 3}, {(rows - 1) * 3, 1});
  const tilefly_array result = view_of(ends.data(), TILEFLY_F32, {2, 3});
  EXPECT_OK(tilefly_copy(&first_and_last, &result, nullptr));
  EXPECT_EQ(ends, (std::vector<float>{1, 2, 3, 1, 2, 3}));
}

}  // namespace
}  // namespace tilefly::test
