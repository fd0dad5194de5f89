#include "gpu/switches.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/config.h"
#include "base/error.hpp"
#include "base/text.hpp"

namespace tilefly::gpu {
namespace {

constexpr const char* variable_name = "TILEFLY_KERNEL_SWITCHES";

// The least that ptxas grants a thread, and the most that an instruction can name.
constexpr int least_registers = 24;
constexpr int most_registers = 255;

int register_count(std::string_view text) {
  const int count = parsed<int>(text).value_or(0);
  if (count < least_registers || count > most_registers) {
    fail(Status::invalid, "{} has \"max-registers={}\"; give a whole number from {} to {}", variable_name,
         text, least_registers, most_registers);
  }
  return count;
}

void turn_on(std::string_view word, KernelSwitches& switches) {
  const std::string_view value = word.substr(word.find('=') + 1);
  if (word == "none") {
    switches = {};
  } else if (word == "debug") {
    switches.debug = true;
  } else if (word == "line-info") {
    switches.line_info = true;
  } else if (word.starts_with("max-registers=")) {
    switches.max_registers = register_count(value);
  } else if (word == "fast-math") {
    switches.fast_math = true;
  } else if (word == "report") {
    switches.report = true;
  } else if (word.starts_with("keep=") && !value.empty()) {
    switches.keep_folder = value;
  } else {
    fail(Status::invalid,
         "{} has \"{}\", which is no switch; join with commas any of debug, line-info, max-registers=N, "
         "fast-math, report, keep=DIR and none",
         variable_name, word);
  }
}

}  // namespace

KernelSwitches parse_switches(std::string_view list) {
  KernelSwitches switches;
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(','));
    if (!word.empty()) turn_on(word, switches);
    list.remove_prefix(std::min(list.size(), word.size() + 1));
  }
  // Debug information includes the lines, and the compilers warn if asked for both.
  if (switches.debug) switches.line_info = false;
  return switches;
}

const KernelSwitches& kernel_switches() {
  // It is never destroyed, since threads may plan during exit.
  static const KernelSwitches* const switches = [] {
    // It can name a folder to write in, so a privileged program must not obey it.
    const char* const asked = secure_getenv(variable_name);
    return new KernelSwitches(
        parse_switches(format("{},{}", TILEFLY_CONFIGURED_SWITCHES, asked != nullptr ? asked : "")));
  }();
  return *switches;
}

std::string code_switches_text(const KernelSwitches& switches) {
  std::string text;
  if (switches.debug) text += ",debug";
  if (switches.line_info) text += ",line-info";
  if (switches.max_registers != 0) text += format(",max-registers={}", switches.max_registers);
  if (switches.fast_math) text += ",fast-math";
  return text.erase(0, 1);
}

}  // namespace tilefly::gpu
