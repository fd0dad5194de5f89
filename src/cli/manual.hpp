// The part of the man page that describes the commands. docs/tilefly.1.in has the rest.
#pragma once

#include <string>

#include "cli/command.hpp"

namespace tilefly::cli {

/// A subsection for each subcommand, in roff with the man macros.
std::string manual_of_commands(const Command& program);

}  // namespace tilefly::cli
