#include "compat/fftw3/transform.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/format.hpp"

namespace tilefly::fftw {
namespace {

/// In the order of FFTW_R2HC to FFTW_RODFT11.
constexpr std::array real_kinds{RealKind::to_halfcomplex,
                                RealKind::from_halfcomplex,
                                RealKind::hartley,
                                RealKind::dct1,
                                RealKind::dct3,
                                RealKind::dct2,
                                RealKind::dct4,
                                RealKind::dst1,
                                RealKind::dst3,
                                RealKind::dst2,
                                RealKind::dst4};

const char* name_of(FftKind kind) {
  switch (kind) {
    case FftKind::real_to_complex: return "r2c";
    case FftKind::complex_to_real: return "c2r";
    case FftKind::real_to_real: return "r2r";
    default: return "dft";
  }
}

}  // namespace

std::optional<RealKind> real_kind_of(int fftw_kind) {
  if (fftw_kind < 0 || fftw_kind >= std::ssize(real_kinds)) return std::nullopt;
  return real_kinds[fftw_kind];
}

int fftw_kind_of(RealKind kind) {
  return static_cast<int>(std::ranges::find(real_kinds, kind) - real_kinds.begin());
}

bool is_empty(const Transform& transform) {
  return std::ranges::any_of(transform.problem.loops, [](const Axis& loop) { return loop.length == 0; });
}

bool is_defined(const Transform& transform) {
  const FftProblem& problem = transform.problem;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    const bool is_dct1 = problem.kind == FftKind::real_to_real && problem.real_kinds[axis] == RealKind::dct1;
    if (problem.axes[axis].length < (is_dct1 ? 2 : 1)) return false;
  }
  return std::ranges::all_of(problem.loops, [](const Axis& loop) { return loop.length >= 0; });
}

Transform simplified(Transform transform) {
  FftProblem& problem = transform.problem;
  if (halves(problem) && problem.axes.empty()) problem.axes.emplace_back();
  if (problem.kind == FftKind::real_to_real) {
    // Along an axis of length 1 most kinds scale, which the API can only be told by keeping the axis.
    problem.loops = canonical_loops(std::move(problem.loops));
  } else {
    problem = canonical(std::move(problem));
  }
  return transform;
}

HostWork host_work_of(const Transform& transform, int cpu_threads) {
  if (is_empty(transform)) return {};
  HostWork work = work_of(canonical(simplified(transform).problem));
  work.cpu_threads = cpu_threads;
  if (transform.is_split) {
    // The parts are joined before they cross the link, and taken apart afterwards.
    work.bytes_read *= 2;
    work.bytes_written *= 2;
  }
  return work;
}

std::string shape_of(const Transform& transform) {
  std::string text = format("{}{}", transform.is_split ? "split-" : "", name_of(transform.problem.kind));
  char separator = '-';
  for (const Axis& axis : transform.problem.axes)
    text += format("{}{}", std::exchange(separator, 'x'), axis.length);
  for (const Axis& loop : transform.problem.loops) {
    if (loop.length != 1) text += format("-x{}", loop.length);
  }
  return text;
}

std::string text_of(const Transform& transform) { return format("(tilefly-{})", shape_of(transform)); }

}  // namespace tilefly::fftw
