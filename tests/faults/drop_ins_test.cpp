// Faults under FFTW's and the BLAS's functions, forced onto the GPU. These have no status to return, so a
// call must give the right result, or say why and abort if its input is lost. Each fault has a process of its
// own.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <tilefly/fftw3/fftw3.h>

#include <csignal>
#include <numeric>

#include "api/arrays.hpp"
#include "compat/blas/exports.hpp"
#include "faults/attempt.hpp"
#include "faults/child.hpp"
#include "gpu/support.hpp"
#include "solvers/host/copy_channel.hpp"

namespace tilefly::test {
namespace {

using Kind = Fault::Kind;

/// The floats in one transform's output, or in one column of a product.
constexpr int item_size = 128;

bool is_near(const std::vector<float>& values, const std::vector<float>& expected) {
  return std::ranges::equal(values, expected, [](float a, float b) { return std::abs(a - b) < 1e-4F; });
}

fftwf_complex* as_complex(std::vector<float>& parts) {
  return reinterpret_cast<fftwf_complex*>(parts.data());
}

/// Transforms lines of the constant 1 + 2i, whose parts are interleaved or lie apart.
template <bool Split, bool InPlace>
bool transform(int lines) {
  constexpr int length = item_size / 2;
  constexpr int stride = Split ? 1 : 2;
  const int imaginary = Split ? lines * length : 1;
  std::vector<float> in(static_cast<std::size_t>(lines) * item_size, 2);
  std::vector<float> apart(in.size(), -1);
  std::vector<float> expected(in.size());
  for (int index = 0; index < lines * length; ++index) {
    in[index * stride] = 1;
    if (index % length != 0) continue;
    expected[index * stride] = length;
    expected[index * stride + imaginary] = 2 * length;
  }
  std::vector<float>& out = InPlace ? in : apart;
  const fftwf_iodim axis{.n = length, .is = 1, .os = 1};
  const fftwf_iodim loop{.n = lines, .is = length, .os = length};
  resume_fault();
  fftwf_plan plan = Split ? fftwf_plan_guru_split_dft(1, &axis, 1, &loop, in.data(), &in[imaginary],
                                                      out.data(), &out[imaginary], FFTW_ESTIMATE)
                          : fftwf_plan_guru_dft(1, &axis, 1, &loop, as_complex(in), as_complex(out),
                                                FFTW_FORWARD, FFTW_ESTIMATE);
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
  pause_fault();
  return is_near(out, expected);
}

/// The product of a column 0, 1, 2, ... and a row of ones, plus `Beta` times a matrix of ones.
template <int Beta>
bool multiply(int columns) {
  std::vector<float> a(item_size);
  std::iota(a.begin(), a.end(), 0.0F);
  const std::vector<float> b(columns, 1);
  std::vector<float> c(a.size() * b.size(), 1);
  std::vector<float> expected(c.size());
  for (std::size_t index = 0; index < c.size(); ++index) expected[index] = a[index % item_size] + Beta;
  const float alpha = 1;
  const float beta = Beta;
  const int one = 1;
  resume_fault();
  blas::sgemm_("N", "N", &item_size, &columns, &one, &alpha, a.data(), &item_size, b.data(), &one, &beta,
               c.data(), &item_size, 1, 1);
  pause_fault();
  return is_near(c, expected);
}

struct DropInJob {
  const char* name;
  bool (*is_right)(int items);
  const char* aborting_function = nullptr;  ///< If the GPU's results overwrite the input as they come.
};

void PrintTo(const DropInJob& job, std::ostream* stream) { *stream << job.name; }

constexpr auto jobs = std::to_array<DropInJob>({
    {"FFTW", transform<false, false>},
    {"gemm", multiply<0>},
    {"FFTW in place", transform<false, true>, "fftwf_execute"},
    {"FFTW on split arrays", transform<true, false>},
    {"FFTW on split arrays in place", transform<true, true>},
    {"gemm that adds", multiply<2>, "sgemm_"},
});

/// What was wrong with the job under the fault, or with the same job after it. Its results come back in one
/// piece, so no fault loses its input.
std::string run_twice(const DropInJob& job, const Fault& fault) {
  constexpr int items = 2;
  set_fault(fault);
  if (!job.is_right(items)) return format("a wrong result after {} failed", struck_function());
  const std::string_view function = struck_function();
  if (function.empty()) return std::string(launch_count() > 0 ? never_struck : "the GPU was not used");
  const bool has_gpu = !has_failed_to_start() && !may_have_failed_to_list_gpus();
  // A GPU that stays broken releases nothing.
  std::string leak = fault.lasts && fault.kind == Kind::driver ? "" : forget_and_find_leak({}, 1);

  set_fault({.index = Fault::never});
  const long launches = launch_count();
  if (!job.is_right(items)) return format("a wrong result in the call after {} failed", function);
  if (has_gpu && launch_count() == launches) return format("the GPU is not used after {} failed", function);
  return leak;
}

class DropIn : public testing::TestWithParam<DropInJob> {
 protected:
  void SetUp() override { SKIP_WITHOUT_STANDIN(); }

  static void fail_each(Kind kind, bool lasts) {
    fail_each_call(kind, lasts,
                   [](const Fault& fault) { return in_child([&] { return run_twice(GetParam(), fault); }); });
  }

 private:
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
  ScopedVariable backend_{"TILEFLY_BACKEND", "gpu"};
  ScopedVariable threads_{"TILEFLY_THREADS", "1"};
};

using PlainDropIn = DropIn;

TEST_P(PlainDropIn, SurvivesEachDriverCall) { fail_each(Kind::driver, false); }

TEST_P(DropIn, AbortsHalfWayOnlyIfItsInputIsLost) {
  const DropInJob& job = GetParam();
  const ScopedVariable fault("TILEFLY_STANDIN_FAULT", "second download");
  const ScopedVariable log("TILEFLY_LOG", "1");
  testing::internal::CaptureStderr();
  const std::string wrong = in_child([&] {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    set_fault({.index = Fault::never});
    return job.is_right(staging::channel_bytes / (item_size * sizeof(float)) + 1) ? "" : "a wrong result";
  });
  const std::string said = testing::internal::GetCapturedStderr();
  const bool is_lost = job.aborting_function != nullptr;
  EXPECT_EQ(wrong, is_lost ? format("killed by signal {}", SIGABRT) : "") << said;
  EXPECT_THAT(said, testing::HasSubstr(is_lost ? format("tilefly: {}: tilefly_", job.aborting_function)
                                               : "without the GPU"));
}

using LargeDropIn = DropIn;

TEST_P(LargeDropIn, SurvivesEachDriverCallInEachWay) {
  for (const Kind kind : {Kind::driver, Kind::device_memory}) {
    for (const bool lasts : {false, true}) fail_each(kind, lasts);
  }
}

INSTANTIATE_TEST_SUITE_P(, PlainDropIn, testing::Values(jobs[0], jobs[1]));
INSTANTIATE_TEST_SUITE_P(, DropIn, testing::ValuesIn(jobs));
INSTANTIATE_TEST_SUITE_P(, LargeDropIn, testing::ValuesIn(jobs));

}  // namespace
}  // namespace tilefly::test
