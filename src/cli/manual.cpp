#include "cli/manual.hpp"

#include <algorithm>
#include <string_view>

#include "base/format.hpp"
#include "base/text.hpp"

namespace tilefly::cli {
namespace {

/// Roff would read these as its own, or typeset them so that they cannot be pasted into a shell.
std::string escaped(std::string_view text) {
  std::string result = text.starts_with('.') ? "\\&" : "";
  for (const char character : text) {
    switch (character) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '\n': result += ' '; break;
      default: result += character;
    }
  }
  return result;
}

std::string bold(std::string_view text) { return format("\\fB{}\\fR", escaped(text)); }
std::string italic(std::string_view text) { return format("\\fI{}\\fR", escaped(text)); }

/// As in "--on cpu|gpu,..." or "PROBLEM...".
std::string usage(const Option& option) {
  const bool is_list = std::holds_alternative<Words*>(option.value);
  if (!option.is_flag()) return italic(option.name) + (is_list ? "..." : "");
  if (!option.takes_value()) return bold(option.name);
  std::string value = join(option.choices, '|', bold);
  if (value.empty()) value = italic(std::holds_alternative<std::int64_t*>(option.value) ? "N" : "TEXT");
  return format("{} {}{}", bold(option.name), value, is_list ? ",..." : "");
}

std::string synopsis(const Command& command, const std::string& name) {
  std::string line = bold(name);
  if (std::ranges::any_of(command.options, &Option::is_flag)) line += format(" [{}...]", italic("OPTION"));
  for (const Option& option : command.options) {
    if (option.is_flag()) continue;
    const bool is_optional = std::holds_alternative<Words*>(option.value);
    line += ' ' + (is_optional ? format("[{}]", usage(option)) : usage(option));
  }
  if (command.command_line != nullptr)
    line += format(" {} {} [{}...]", bold("--"), italic("PROGRAM"), italic("ARGUMENT"));
  return line;
}

std::string subsections(const Command& parent, const std::string& parent_name) {
  std::string text;
  for (const Command& command : parent.subcommands) {
    const std::string name = format("{} {}", parent_name, command.name);
    text += format(".SS {}\n{}\n", synopsis(command, name), escaped(command.summary));
    for (const Option& option : command.options)
      text += format(".TP\n{}\n{}\n", usage(option), escaped(option.help));
    text += subsections(command, name);
  }
  return text;
}

}  // namespace

std::string manual_of_commands(const Command& program) { return subsections(program, program.name); }

}  // namespace tilefly::cli
