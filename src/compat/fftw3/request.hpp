// The arguments of FFTW's planners, in C and in Fortran.
#pragma once

#include <tilefly/fftw3/fftw3.h>

#include <variant>

#include "compat/fftw3/transform.hpp"

namespace tilefly::fftw {

/// The order in which a list gives the axes. Fortran's puts the one that varies fastest first.
enum class Order : std::uint8_t { c, fortran };

/// Where a batch of row-major transforms lies in one array.
struct Embedding {
  const int* lengths = nullptr;  ///< Null for no more than the transform needs.
  int stride = 1;
  int distance = 0;
};

/// The basic and the advanced interface.
struct Batch {
  int rank = 0;
  const int* lengths = nullptr;
  int count = 1;
  Embedding in{};
  Embedding out{};
};

/// One of a guru planner's two lists of axes.
struct AxisList {
  /// Fortran passes a list as three arrays.
  struct Columns {
    const int* lengths;
    const int* in_strides;
    const int* out_strides;
  };

  int count = 0;
  std::variant<const fftw_iodim*, const fftw_iodim64*, Columns> entries{};
};

struct Guru {
  AxisList axes{};
  AxisList loops{};
};

struct Request {
  DType precision = DType::f64;
  Family family{};
  std::variant<Batch, Guru> shape{};
  Arrays arrays{};
  unsigned flags = 0;
  int sign = FFTW_FORWARD;      ///< Of a complex transform.
  const void* kinds = nullptr;  ///< Of a real-to-real one: an int or an fftw_r2r_kind for each axis.
  Order order = Order::c;       ///< Of `kinds` and of a Batch. FFTW never reverses a guru planner's axes.
};

/// `in_place` pads the rows of a real array that has no embedding. Throws invalid where FFTW has no plan.
Transform transform_of(const Request& request, bool in_place);

}  // namespace tilefly::fftw
