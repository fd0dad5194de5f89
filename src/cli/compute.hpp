// Runs a call on the arrays of files, where that is quickest.
#pragma once

#include <string>

#include "cli/command.hpp"
#include "problem/text_call.hpp"
#include "problem/text_terms.hpp"

namespace tilefly::cli {

Option backend_option(std::string& backend);

/// The value of --axes, in the order given. Negative ones count from the end, as in NumPy. `rank` is not 0.
Sizes read_axis_list(const std::string& text, std::int64_t rank);

/// The views of `call` have their data, in host memory. `backend` is that option's value.
void compute(Call call, const std::string& backend);

}  // namespace tilefly::cli
