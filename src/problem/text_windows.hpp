// The windows that problem text can name. All are periodic, as scipy.signal.get_window makes them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "problem/text_words.hpp"

namespace tilefly {

inline constexpr std::string_view default_window_name = "hann";
inline constexpr std::string_view custom_window_name = "custom";

/// Throws invalid for a name that is not known.
std::vector<double> read_window(const Word& name, std::int64_t length);

/// "custom" if it has no other. That name is read as a window without zeros.
std::string_view name_of_window(const std::vector<double>& values);

}  // namespace tilefly
