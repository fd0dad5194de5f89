// Times the `backend=cpu` problems of a suite beside FFTW, and prints what `tilefly bench --tsv` does. With
// --least it gives the least times instead of medians. FFTW is under the GPL, so this program is never
// installed.
#include <fftw3.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <memory>
#include <type_traits>

#include "base/error.hpp"
#include "cli/harness/benchmark.hpp"
#include "cli/harness/data.hpp"
#include "cli/harness/jobs.hpp"

namespace tilefly::harness {
namespace {

struct SinglePrecision {
  static constexpr auto plan_complex = fftwf_plan_guru64_dft;
  static constexpr auto plan_from_real = fftwf_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftwf_plan_guru64_dft_c2r;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy = fftwf_destroy_plan;
};

struct DoublePrecision {
  static constexpr auto plan_complex = fftw_plan_guru64_dft;
  static constexpr auto plan_from_real = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftw_plan_guru64_dft_c2r;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy = fftw_destroy_plan;
};

struct Dimensions {
  std::vector<fftw_iodim64> axes;  ///< The halved one is last.
  std::vector<fftw_iodim64> loops;
};

Dimensions dimensions_of(const Call& call) {
  const tilefly_array& in = call.inputs[0];
  const auto dimension = [&](int axis) {
    return fftw_iodim64{.n = std::max(in.shape[axis], call.output.shape[axis]),
                        .is = in.stride[axis],
                        .os = call.output.stride[axis]};
  };
  const int halved = halved_axis(call);
  Dimensions dimensions;
  for (int axis = 0; axis < in.rank; ++axis) {
    if (axis != halved)
      (call.transforms(axis) ? dimensions.axes : dimensions.loops).push_back(dimension(axis));
  }
  if (halved >= 0) dimensions.axes.push_back(dimension(halved));
  return dimensions;
}

template <class Real, class Fftw>
Work plan_in(const Call& call, void* in, void* out) {
  using Complex = Real[2];
  const Dimensions dimensions = dimensions_of(call);
  const auto plan_with = [&](auto planner, auto... arrays_and_sign) {
    return planner(static_cast<int>(dimensions.axes.size()), dimensions.axes.data(),
                   static_cast<int>(dimensions.loops.size()), dimensions.loops.data(), arrays_and_sign...,
                   FFTW_MEASURE);
  };
  auto* const complex_in = static_cast<Complex*>(in);
  auto* const complex_out = static_cast<Complex*>(out);
  auto* const plan = halved_axis(call) < 0
                         ? plan_with(Fftw::plan_complex, complex_in, complex_out,
                                     call.as<TransformParameters>().inverse ? FFTW_BACKWARD : FFTW_FORWARD)
                     : call.as<TransformParameters>().inverse
                         ? plan_with(Fftw::plan_to_real, complex_in, static_cast<Real*>(out))
                         : plan_with(Fftw::plan_from_real, static_cast<Real*>(in), complex_out);
  if (plan == nullptr) return {};
  const std::shared_ptr<std::remove_pointer_t<decltype(plan)>> owned(plan, Fftw::destroy);
  return [owned] { Fftw::execute(owned.get()); };
}

/// FFTW neither centres nor conjugates, and each of its real transforms has one direction.
bool fftw_has(const Call& call) {
  if (!is_fourier(call)) return false;
  if (((call.inputs[0].flags | call.output.flags) & (TILEFLY_CENTERED | TILEFLY_CONJUGATE)) != 0)
    return false;
  return halved_axis(call) < 0 ||
         call.as<TransformParameters>().inverse == is_complex(type_of(call.inputs[0]));
}

Work plan_fftw(const Call& call, void* in, void* out) {
  if (!fftw_has(call)) return {};
  return is_double(type_of(call.output)) ? plan_in<double, DoublePrecision>(call, in, out)
                                         : plan_in<float, SinglePrecision>(call, in, out);
}

/// The least of many short rounds, taken in turn, so that some of each escape other work on the machine.
std::vector<double> least_seconds(const std::vector<Work>& works, std::int32_t memory) {
  constexpr double round_seconds = 20e-6;
  constexpr double total_seconds = 0.1;
  constexpr int fewest_rounds = 15;
  std::vector<double> least(works.size(), std::numeric_limits<double>::infinity());
  double spent = 0;
  for (int round = 0; round < fewest_rounds || spent < total_seconds; ++round) {
    for (std::size_t index = 0; index < works.size(); ++index) {
      const int repeats = 1 + static_cast<int>(round_seconds / least[index]);
      const Work repeated = [&] {
        for (int repeat = 0; repeat < repeats; ++repeat) works[index]();
      };
      const double seconds = seconds_of(repeated, memory);
      least[index] = std::min(least[index], seconds / repeats);
      spent += seconds;
    }
  }
  return least;
}

bool run(std::vector<std::string> arguments) {
  const bool least = std::erase(arguments, "--least") != 0;
  if (arguments.empty()) fail(Status::invalid, "usage: beside_fftw [--least] FILE [SUITE...]");
  std::vector<Case> cases = cases_from_file(arguments.front(), {arguments.begin() + 1, arguments.end()});
  std::erase_if(cases,
                [](const Case& problem) { return problem.call().options.backend != TILEFLY_BACKEND_CPU; });
  if (cases.empty()) fail(Status::invalid, "no chosen problem in {} has backend=cpu", arguments.front());
  print(format("# vendor: {}, FFTW_MEASURE, one thread\n", static_cast<const char*>(fftw_version)));
  if (least) print("# times: the least of many rounds\n");
  return benchmark(
      cases,
      {.tab_separated = true, .cpu_vendor = plan_fftw, .time = least ? least_seconds : median_seconds});
}

}  // namespace
}  // namespace tilefly::harness

int main(int count, char** words) {
  try {
    return tilefly::harness::run({words + 1, words + count}) ? 0 : 1;
  } catch (const std::exception& error) {
    tilefly::harness::warn(error.what());
    return 1;
  }
}
