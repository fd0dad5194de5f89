// Products of ones: through graphs and threads, and at sizes where counters have overflowed.
#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "gemm/trial.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

/// Dense matrices of ones, whose product is k everywhere. They are filled and read in place, so they may be
/// huge.
class Ones {
 public:
  Ones(const std::string& solver, std::int64_t members, std::int64_t m, std::int64_t n, std::int64_t k)
      : kind_(is_on_gpu(solver) ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST),
        type_(solver.starts_with("residue") ? DType::c64 : DType::f32),
        a_(filled({members, m, k}, 1)),
        b_(filled({members, k, n}, 1)),
        c_(filled({members, m, n}, NAN)) {}

  void multiply(const tilefly_options& options) const { require_ok(tilefly_matmul(&a_, &b_, &c_, &options)); }

  [[nodiscard]] std::shared_ptr<tilefly_plan> plan(const tilefly_options& options) const {
    tilefly_plan* plan = nullptr;
    require_ok(tilefly_plan_gemm(&plan, nullptr, &a_, &b_, nullptr, &c_, &options));
    return {plan, tilefly_plan_destroy};
  }

  void run(const tilefly_plan* plan, void* stream) const {
    const std::array<const void*, 4> inputs{nullptr, a_.data, b_.data, nullptr};
    tilefly_launch launch{};
    launch.stream = stream;
    require_ok(tilefly_run(plan, inputs.data(), &c_.data, &launch));
  }

  [[nodiscard]] std::int64_t wrong_outputs() const {
    constexpr std::int64_t chunk = 1 << 24;
    const std::int64_t count = c_.shape[0] * c_.stride[0];
    std::vector<float> values;
    std::int64_t right = 0;
    const std::int64_t floats = is_complex(type_) ? 2 * count : count;  // No imaginary part should be k.
    for (std::int64_t first = 0; first < floats; first += chunk) {
      values.resize(std::min(chunk, floats - first));
      const tilefly_array from =
          tilefly_vector(static_cast<float*>(c_.data) + first, TILEFLY_F32, std::ssize(values));
      const tilefly_array to = tilefly_vector(values.data(), TILEFLY_F32, std::ssize(values));
      require_ok(tilefly_copy(&from, &to, nullptr));
      right += std::ranges::count(values, static_cast<float>(a_.shape[2]));
    }
    return count - right;
  }

 private:
  tilefly_array filled(const std::array<std::int64_t, 3>& shape, std::complex<float> value) {
    const auto type = static_cast<std::int32_t>(type_);
    const auto bytes = std::as_bytes(std::span(&value, 1));
    const Memory& one = kept_.emplace_back(std::vector(bytes.begin(), bytes.end()), kind_);
    tilefly_array from = tilefly_dense(one.data(), type, 3, shape.data());
    std::ranges::fill(from.stride, 0);
    const Memory& all = kept_.emplace_back(shape[0] * shape[1] * shape[2] * size_of(type_), kind_);
    const tilefly_array to = tilefly_dense(all.data(), type, 3, shape.data());
    require_ok(tilefly_copy(&from, &to, nullptr));
    return to;
  }

  std::int32_t kind_;
  DType type_;
  std::vector<Memory> kept_;
  tilefly_array a_;
  tilefly_array b_;
  tilefly_array c_;
};

class Streams : public SolverTest {};

TEST_P(Streams, TheFirstRunCanBeCaptured) {
  const ProgramStream stream;
  const Ones ones(GetParam(), 2, 20, 30, 300);
  const auto plan = ones.plan(forcing(GetParam()));
  const auto launch = stream.capture([&] { ones.run(plan.get(), stream.get()); });
  EXPECT_EQ(ones.wrong_outputs(), 2 * 20 * 30);
  launch();
  stream.synchronize();
  EXPECT_EQ(ones.wrong_outputs(), 0);
}

TEST_P(Streams, OnePlanServesManyThreads) {
  const std::int64_t side = on_standin() ? 20 : 700;
  const auto plan = Ones(GetParam(), 1, side, 100, 300).plan(forcing(GetParam()));
  std::array<std::jthread, 3> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const ProgramStream stream;
      const Ones ones(GetParam(), 1, side, 100, 300);
      for (int run = 0; run < (on_standin() ? 1 : 50); ++run) ones.run(plan.get(), stream.get());
      stream.synchronize();
      EXPECT_EQ(ones.wrong_outputs(), 0);
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, Streams,
                         testing::Values("plain: tiles", "plain: dots", "fitted", "split", "split-mma",
                                         "residue", "residue-mma", "bf16x6", "dmma", "cublas", "gemm-repack"),
                         SolverTest::name);

// The limit stands for a device that is too small for any one of the three matrices.
TEST(HostData, AProductLargerThanTheDeviceIsTiled) {
  if (test_gpu() == TestGpu::none) GTEST_SKIP() << "no GPU";
  const std::int64_t side = on_standin() ? 200 : 3000;
  const Ones ones("cpu-plain", 1, side, side, side);
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_GPU;
  options.max_device_bytes = side * side * 3;
  ones.multiply(options);
  EXPECT_EQ(ones.wrong_outputs(), 0);
}

class Counts : public SolverTest {
 protected:
  void SetUp() override {
    if (on_standin() && is_on_gpu(GetParam())) GTEST_SKIP() << "too large for the stand-in";
    SolverTest::SetUp();
  }

  static void expect_right(std::int64_t members, std::int64_t m, std::int64_t n, std::int64_t k) {
    const Ones ones(GetParam(), members, m, n, depth(k));
    ones.multiply(forcing(GetParam()));
    EXPECT_EQ(ones.wrong_outputs(), 0);
  }
};

TEST_P(Counts, ABatchPast16Bits) { expect_right(65537, 2, 2, 8); }

INSTANTIATE_TEST_SUITE_P(Solver, Counts, SolverTest::all(), SolverTest::name);

class LargeCounts : public Counts {};

TEST_P(LargeCounts, BatchesRound16Bits) {
  for (const std::int64_t members : {65535, 65536, 65537}) expect_right(members, 16, 16, 8);
}

TEST_P(LargeCounts, OutputsPast31Bits) {
  if (GetParam() == "cpu-tiny") {
    expect_right((1 << 19) + 1, 64, 64, 1);
  } else if (GetParam() == "fitted") {
    expect_right(1, (1 << 26) + 1, 32, 1);
  } else {
    expect_right(1, 65536, 32769, 1);
  }
}

TEST_P(LargeCounts, AnOperandPast31Bits) {
  if (GetParam() == "cpu-tiny") {
    expect_right((1 << 19) + 1, 64, 1, 64);
  } else {
    expect_right(1, 1 << 20, 2, 2049);
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, LargeCounts, SolverTest::all(), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
