// What a shell may offer for the word under the cursor. The scripts in src/cli/shell/ ask for it.
#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace tilefly::cli {

/// `words` follow the program's name, and end with the unfinished one. The answer's first line is one of:
///   words       the other lines are all that fits
///   files       file names fit
///   command N   another program's command line starts at the Nth word, counted from 1
std::string completions(const Command& program, std::span<const std::string> words);

}  // namespace tilefly::cli
