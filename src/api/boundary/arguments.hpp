// The caller's arrays, each by itself.
#pragma once

#include <tilefly/tilefly.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/dtype.hpp"
#include "problem/call.hpp"
#include "problem/conventions.hpp"
#include "problem/layout.hpp"

namespace tilefly::api {

/// Checks an array of any dtype by itself.
void check_array(const char* name, const tilefly_array& array, std::uint32_t allowed_flags);

/// Throws invalid for an integer or boolean array.
void refuse_exact(const char* name, const tilefly_array& array);

/// Throws unsupported for a dtype that only transforms and copies take.
void refuse_narrow(const char* name, const tilefly_array& array);

/// Throws invalid unless `address` is aligned as the type's real part. `values` names them, if the type does
/// not.
void check_alignment(const char* name, const void* address, DType type, const char* values = nullptr);

/// 0 at a length of 1 and in an empty array, where the caller's may be anything.
std::int64_t stride_of(const tilefly_array& array, std::size_t axis);

bool is_empty(const tilefly_array& array);
Layout layout_of(const tilefly_array& array);

using tilefly::shape_text;
inline std::string shape_text(const tilefly_array& array) { return shape_text(shape_of(array)); }

}  // namespace tilefly::api
