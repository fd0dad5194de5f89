// Runs a call on the arrays of files, where that is quickest.
#pragma once

#include <string>

#include "cli/command.hpp"
#include "problem/text_call.hpp"

namespace tilefly::cli {

Option backend_option(std::string& backend);

/// The views of `call` have their data, in host memory. `backend` is that option's value.
void compute(Call call, const std::string& backend);

}  // namespace tilefly::cli
