// Problem text, read as the arguments of a call to the public API.
#pragma once

#include <cstddef>
#include <string_view>

#include "problem/call.hpp"

namespace tilefly {

/// Far above the longest line that to_text writes for a call.
inline constexpr std::size_t max_problem_text_bytes = 4096;

/// The views have no data, and their `memory` is TILEFLY_MEMORY_DETECT where the text leaves it open. A
/// convolution's filter has TILEFLY_FIXED unless the text says otherwise, and so needs data to be planned.
/// Throws invalid, with the word at fault and what would be right there.
Call parse_call(std::string_view text);

}  // namespace tilefly
