// Arrays and checks for the tests of the C interface.
#pragma once

#include <gtest/gtest.h>
#include <tilefly/tilefly.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "standin/test_gpu.hpp"

#define EXPECT_OK(call) EXPECT_EQ(call, TILEFLY_OK) << tilefly_last_error()

#define SKIP_WITHOUT_GPU() \
  if (tilefly::test::test_gpu() == tilefly::test::TestGpu::none) GTEST_SKIP() << "no GPU and no stand-in"

#define SKIP_WITHOUT_STANDIN() \
  if (!tilefly::test::on_standin()) GTEST_SKIP() << "only the stand-in fails on request"

namespace tilefly::test {

inline testing::AssertionResult refused(tilefly_status status, const char* words,
                                        tilefly_status expected = TILEFLY_INVALID) {
  const std::string message = tilefly_last_error();
  if (status == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << "; the last error is: " << message;
}

/// Row-major unless there are strides.
inline tilefly_array view_of(const void* data, std::int32_t dtype, const std::vector<std::int64_t>& shape,
                             const std::vector<std::int64_t>& strides = {}) {
  tilefly_array array = tilefly_dense(data, dtype, static_cast<std::int32_t>(shape.size()), shape.data());
  std::ranges::copy(strides, array.stride);
  return array;
}

/// 1, 2, 3, ...
inline std::vector<float> counting(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

/// Values in host or device memory.
class Floats {
 public:
  Floats(const std::vector<float>& values, std::int32_t memory) : count_(values.size()) {
    void* data = nullptr;
    EXPECT_OK(tilefly_malloc(&data, count_ * sizeof(float), memory, nullptr));
    data_ = {static_cast<float*>(data), tilefly_free};
    move(values.data(), data);
  }

  [[nodiscard]] float* data() const { return data_.get(); }

  [[nodiscard]] std::vector<float> values() const {
    std::vector<float> values(count_);
    move(data(), values.data());
    return values;
  }

 private:
  void move(const void* from, void* to) const {
    const tilefly_array source = tilefly_vector(from, TILEFLY_F32, static_cast<std::int64_t>(count_));
    const tilefly_array target = tilefly_vector(to, TILEFLY_F32, static_cast<std::int64_t>(count_));
    EXPECT_OK(tilefly_copy(&source, &target, nullptr));
  }

  std::size_t count_;
  std::shared_ptr<float> data_;
};

using OwnedPlan = std::shared_ptr<tilefly_plan>;

inline OwnedPlan plan_of(const tilefly_array& in, const tilefly_array& out, std::uint32_t axes,
                         const tilefly_options& options = {}) {
  tilefly_plan* plan = nullptr;
  EXPECT_OK(tilefly_plan_fft(&plan, &in, &out, axes, TILEFLY_NORM_NONE, &options));
  return {plan, tilefly_plan_destroy};
}

inline tilefly_status run(const OwnedPlan& plan, const void* in, void* out,
                          const tilefly_launch& launch = {}) {
  return tilefly_run(plan.get(), &in, &out, &launch);
}

inline tilefly_status fft(const tilefly_array& in, const tilefly_array& out,
                          std::uint32_t axes = TILEFLY_LAST_AXIS, const tilefly_options& options = {}) {
  return tilefly_fft(&in, &out, axes, TILEFLY_NORM_NONE, &options);
}

inline tilefly_options on_gpu(std::size_t max_device_bytes = 0) {
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_GPU;
  options.max_device_bytes = max_device_bytes;
  return options;
}

inline void expect_near(const std::vector<float>& values, const std::vector<float>& expected,
                        double tolerance) {
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    ASSERT_NEAR(values[index], expected[index], tolerance) << "at " << index;
  }
}

}  // namespace tilefly::test
