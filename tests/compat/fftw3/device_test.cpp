// Arrays on a GPU, and a few transforms of host arrays that are quick enough for the stand-in to compute.
#include <tilefly/tilefly.h>

#include <memory>

#include "compat/fftw3/trial.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::fftw_test {
namespace {

/// Room on the GPU for all of a trial's memory.
template <class Real>
class DeviceTwin {
 public:
  explicit DeviceTwin(Trial<Real>& trial) : host_(trial.memory()) {
    void* memory = nullptr;
    EXPECT_EQ(tilefly_malloc(&memory, host_.size() * sizeof(Real), TILEFLY_MEMORY_DEVICE, nullptr),
              TILEFLY_OK);
    device_.reset(static_cast<Real*>(memory), tilefly_free);
  }

  [[nodiscard]] Real* base() const { return device_.get(); }
  [[nodiscard]] Real* twin_of(const Real* value) const { return base() + (value - host_.data()); }
  void upload() const { copy(host_.data(), base()); }
  void download() const { copy(base(), host_.data()); }

 private:
  void copy(const Real* from, Real* to) const {
    const int dtype = std::is_same_v<Real, double> ? TILEFLY_F64 : TILEFLY_F32;
    const tilefly_array source = tilefly_vector(from, dtype, std::ssize(host_));
    const tilefly_array target = tilefly_vector(to, dtype, std::ssize(host_));
    EXPECT_EQ(tilefly_copy(&source, &target, nullptr), TILEFLY_OK) << tilefly_last_error();
  }

  std::vector<Real>& host_;
  std::shared_ptr<Real> device_;
};

/// One plan, made on each kind of memory in turn, runs on the GPU's and on the host's.
template <class TypeParam>
void try_on_device(const Shape& shape) {
  Trial<TypeParam> trial(shape);
  const DeviceTwin twin(trial);
  for (TypeParam* const base : {twin.base(), trial.memory().data(), static_cast<TypeParam*>(nullptr)}) {
    // FFTW would write to the arrays while it measures.
    const auto plan = trial.plan_at(base, base == twin.base() ? FFTW_MEASURE : FFTW_ESTIMATE);
    ASSERT_NE(plan, nullptr);
    trial.fill();
    twin.upload();
    base == twin.base() ? FFTW(execute)(plan) : trial.execute_at(twin.base(), plan);
    twin.download();
    trial.check();
    trial.run_as_new_arrays(plan);
    FFTW(destroy_plan)(plan);
  }
}

class BeyondDevice : public testing::Test {
 protected:
  void SetUp() override {
    if (test::test_gpu() == test::TestGpu::none) GTEST_SKIP() << "no GPU";
  }
};

TEST_F(BeyondDevice, Complex) { try_on_device<float>(row_major({}, {16})); }

TEST_F(BeyondDevice, Split) { try_on_device<float>(row_major({.is_split = true}, {16})); }

TEST_F(BeyondDevice, RealInPlace) {
  try_on_device<double>(row_major({.kind = r2c, .in_place = true}, {32}, {3}));
}

TEST_F(BeyondDevice, EveryFamilyAndDepth) {
  if (test::on_standin()) GTEST_SKIP() << "too many kernels for the stand-in";
  for (const FftKind kind : every_kind) {
    try_on_device<double>(row_major({.kind = kind, .is_split = kind != r2r}, {12, 10}, {3}));
    try_on_device<float>(row_major({.kind = kind}, {2, 3, 2, 2, 2, 2, 2, 2, 6}));
  }
}

TEST_F(BeyondDevice, FromTheHostToTheGpu) {
  Trial<float> trial(row_major({}, {16}));
  const DeviceTwin twin(trial);
  trial.fill();
  twin.upload();
  auto* const out = reinterpret_cast<fftwf_complex*>(twin.twin_of(trial.out()));
  fftwf_plan plan = fftwf_plan_dft_1d(16, trial.complex_in(), out, FFTW_FORWARD, FFTW_MEASURE);
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
  twin.download();
  trial.check();
}

TEST_F(BeyondDevice, NewArraysAtThePlansAddressesAreLookedAtAgain) {
  Trial<float> trial(row_major({}, {16}));
  float* const freed = DeviceTwin(trial).base();
  fftwf_plan plan = trial.plan_at(freed, FFTW_ESTIMATE);
  const DeviceTwin twin(trial);
  trial.fill();
  twin.upload();
  trial.execute_at(twin.base(), plan);
  fftwf_destroy_plan(plan);
  twin.download();
  trial.check();
  if (twin.base() != freed) GTEST_SKIP() << "the driver chose another address";
}

TEST(FewKernels, OnHostArrays) {
  try_shape<float>(row_major({}, {16}));
  try_shape<float>(row_major({.is_split = true}, {16}));
  try_shape<double>(row_major({.kind = r2c, .in_place = true}, {32}, {3}));
}

}  // namespace
}  // namespace tilefly::fftw_test
