// The one description to which every planner of FFTW's is reduced.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "problem/fft_problem.hpp"
#include "problem/host_work.hpp"

namespace tilefly::fftw {

/// The arrays of one call. Each is its real parts, or the whole of it, and then its imaginary parts if those
/// are split off.
struct Arrays {
  void* in = nullptr;
  void* out = nullptr;
  void* in_imaginary = nullptr;
  void* out_imaginary = nullptr;
};

/// What FFTW has a guru planner and a new-array execute function for.
struct Family {
  FftKind kind = FftKind::complex;
  bool is_split = false;
};

struct Transform {
  /// Its axes are as the program gave them: in any order, of any number, and with those of length 1. A loop
  /// may have length 0. The strides of a split array count real values. `in_place` is not used.
  FftProblem problem{};
  bool is_split = false;
  bool is_backward = false;

  [[nodiscard]] Family family() const { return {.kind = problem.kind, .is_split = is_split}; }
};

/// Between FFTW's numbers for the real-to-real kinds and ours.
std::optional<RealKind> real_kind_of(int fftw_kind);
int fftw_kind_of(RealKind kind);

bool is_empty(const Transform& transform);

/// Whether the lengths are some for which FFTW defines a result.
bool is_defined(const Transform& transform);

/// The same work with as few axes as can be. A half spectrum always has its halved axis.
Transform simplified(Transform transform);

HostWork host_work_of(const Transform& transform, int cpu_threads);

/// Such as "r2c-64x64-x10".
std::string shape_of(const Transform& transform);

/// Such as "(tilefly-r2c-64x64-x10)", for people to read.
std::string text_of(const Transform& transform);

}  // namespace tilefly::fftw
