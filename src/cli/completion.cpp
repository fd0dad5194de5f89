#include "cli/completion.hpp"

#include <algorithm>
#include <string_view>

#include "base/format.hpp"

namespace tilefly::cli {
namespace {

std::string those_starting_with(std::string_view start, const Words& candidates,
                                std::string_view before = {}) {
  std::string answer = "words\n";
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(start)) answer += format("{}{}\n", before, candidate);
  }
  return answer;
}

/// Null unless `word` is a flag that the next word belongs to.
const Option* flag_with_value(const Command& command, std::string_view word) {
  const auto option = std::ranges::find(command.options, word, &Option::name);
  return option != command.options.end() && option->is_flag() && option->takes_value() ? &*option : nullptr;
}

/// The first `start` characters of `word` are not part of the value.
std::string values(const Option& option, std::string_view word, std::size_t start) {
  if (option.choices.empty()) {
    return std::holds_alternative<std::string*>(option.value) ? "files\n" : "words\n";
  }
  if (std::holds_alternative<Words*>(option.value)) start = std::max(start, word.rfind(',') + 1);
  return those_starting_with(word.substr(start), option.choices, word.substr(0, start));
}

std::string flags(const Command& command, std::string_view word, bool is_program) {
  if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
    const Option* const option = flag_with_value(command, word.substr(0, equals));
    return option != nullptr ? values(*option, word, equals + 1) : "words\n";
  }
  Words names{"--help"};
  if (is_program) names.emplace_back("--version");
  for (const Option& option : command.options) names.push_back(option.name);
  return those_starting_with(word, names);
}

std::string arguments(const Command& command, std::string_view word) {
  const auto positional = std::ranges::find(command.options, false, &Option::is_flag);
  if (positional != command.options.end()) return values(*positional, word, 0);
  Words names;
  for (const Command& subcommand : command.subcommands) names.push_back(subcommand.name);
  return those_starting_with(word, names);
}

}  // namespace

std::string completions(const Command& program, std::span<const std::string> words) {
  if (words.empty()) return arguments(program, "");
  const Command* command = &program;
  const Option* awaited = nullptr;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const bool is_finished = index + 1 < words.size();
    if (awaited != nullptr) {
      if (!is_finished) return values(*awaited, word, 0);
      awaited = nullptr;
    } else if (command->command_line != nullptr && !word.starts_with('-')) {
      return format("command {}\n", index + 1);
    } else if (command->command_line != nullptr && is_finished && word == "--") {
      return format("command {}\n", index + 2);
    } else if (is_finished) {
      awaited = flag_with_value(*command, word);
      const auto subcommand = std::ranges::find(command->subcommands, word, &Command::name);
      if (subcommand != command->subcommands.end()) command = &*subcommand;
    }
  }
  const std::string& word = words.back();
  return word.starts_with('-') ? flags(*command, word, command == &program) : arguments(*command, word);
}

}  // namespace tilefly::cli
