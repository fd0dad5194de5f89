#include "api/boundary/arguments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"

namespace tilefly::api {
namespace {

void check_flags(const char* name, std::uint32_t flags, std::uint32_t allowed) {
  const std::uint32_t refused = flags & ~allowed;
  if ((refused & TILEFLY_CONJUGATE) != 0) {
    fail(Status::invalid, "{} has TILEFLY_CONJUGATE, which is only for inputs", name);
  }
  if ((refused & TILEFLY_IN_PLACE) != 0) {
    fail(Status::invalid, "{} has TILEFLY_IN_PLACE, which is only for a transform's output", name);
  }
  if ((refused & TILEFLY_CENTERED) != 0) {
    fail(Status::invalid, "{} has TILEFLY_CENTERED, which is only for Fourier transforms", name);
  }
  if ((refused & TILEFLY_AROUND_ZERO) != 0) {
    fail(Status::invalid,
         "{} has TILEFLY_AROUND_ZERO, which is only for tilefly_fft_sized and tilefly_ifft_sized", name);
  }
  if ((refused & TILEFLY_REFLECT) != 0) {
    fail(Status::invalid, "{} has TILEFLY_REFLECT, which is only for the signal of tilefly_stft", name);
  }
  if ((refused & TILEFLY_POINTER_TABLE) != 0) {
    fail(Status::invalid, "{} has TILEFLY_POINTER_TABLE, which is only for a product's matrices", name);
  }
  if ((refused & TILEFLY_FIXED) != 0) {
    fail(Status::invalid, "{} has TILEFLY_FIXED, which is only for a convolution's filter", name);
  }
  if (refused != 0) fail(Status::invalid, "{}.flags has the unknown bits {:#x}; clear them", name, refused);
}

void check_size(const char* name, const tilefly_array& array) {
  for (std::size_t axis = 0; axis < shape_of(array).size(); ++axis) {
    if (array.shape[axis] < 0) {
      fail(Status::invalid, "{}.shape[{}] is {}; a length cannot be negative", name, axis, array.shape[axis]);
    }
  }
  if (is_empty(array)) return;
  double count = 1;
  double span = 1;
  for (std::size_t axis = 0; axis < shape_of(array).size(); ++axis) {
    count *= static_cast<double>(array.shape[axis]);
    span += static_cast<double>(array.shape[axis] - 1) * std::abs(static_cast<double>(array.stride[axis]));
  }
  if (std::max(count, span) * static_cast<double>(size_of(type_of(array))) > max_array_bytes) {
    fail(Status::invalid, "sizes overflow: {} is {}, and its {} more than 2^56 bytes", name,
         shape_text(array), count >= span ? "elements take" : "strides span");
  }
}

}  // namespace

void refuse_exact(const char* name, const tilefly_array& array) {
  if (!is_exact(type_of(array))) return;
  fail(Status::invalid, "{} is {}, which only expressions and copies take; use a floating-point dtype", name,
       name_of(type_of(array)));
}

void refuse_narrow(const char* name, const tilefly_array& array) {
  if (!is_narrow(type_of(array)) || is_half(type_of(array))) return;
  fail(Status::unsupported,
       "{} is {}, which only Fourier and real-to-real transforms and copies take; convert it first", name,
       name_of(type_of(array)));
}

void check_array(const char* name, const tilefly_array& array, std::uint32_t allowed_flags) {
  if (array.rank < 0 || array.rank > TILEFLY_MAX_RANK) {
    fail(Status::invalid, "{}.rank is {}; it must be from 0 to {}, and a view's maker needs valid arguments",
         name, array.rank, TILEFLY_MAX_RANK);
  }
  if (array.dtype < TILEFLY_F32 || array.dtype > TILEFLY_CI16) {
    fail(Status::invalid, "{}.dtype is {}; use TILEFLY_F32, F64, C64, C128 or another of the element types",
         name, array.dtype);
  }
  if (array.memory < TILEFLY_MEMORY_DETECT || array.memory > TILEFLY_MEMORY_DEVICE) {
    fail(Status::invalid, "{}.memory is {}; use a TILEFLY_MEMORY_* value", name, array.memory);
  }
  check_flags(name, array.flags, allowed_flags);
  check_size(name, array);
}

void check_alignment(const char* name, const void* address, DType type, const char* values) {
  const std::size_t alignment = size_of(real_of(type));
  if ((std::bit_cast<std::uintptr_t>(address) & (alignment - 1)) != 0) {
    fail(Status::invalid, "{} is at {}; {} values must be aligned to {} bytes", name, address,
         values != nullptr ? values : name_of(type), alignment);
  }
}

std::int64_t stride_of(const tilefly_array& array, std::size_t axis) {
  return array.shape[axis] == 1 || is_empty(array) ? 0 : array.stride[axis];
}

bool is_empty(const tilefly_array& array) {
  return std::ranges::any_of(shape_of(array), [](std::int64_t length) { return length == 0; });
}

Layout layout_of(const tilefly_array& array) {
  Layout layout{.type = type_of(array)};
  for (std::size_t axis = 0; axis < shape_of(array).size(); ++axis) {
    layout.dimensions.push_back({.length = array.shape[axis], .stride = stride_of(array, axis)});
  }
  return layout;
}

}  // namespace tilefly::api
