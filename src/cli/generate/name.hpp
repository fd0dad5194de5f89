// The name of a generated function, which goes into C source and into the names of files.
#pragma once

#include <string>

namespace tilefly::cli {

/// Throws invalid unless programs in C and in C++ can both declare a function of this name.
void check_function_name(const std::string& name);

}  // namespace tilefly::cli
