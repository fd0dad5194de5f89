// The `tilefly` program.
#include <tilefly/tilefly.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <span>

#include "cli/command.hpp"
#include "cli/completion.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/manual.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

/// Tells CLI11 of an option, by the type of its value.
struct Declare {
  CLI::App& app;
  const Option& option;

  CLI::Option* operator()(bool* value) const { return app.add_flag(option.name, *value, option.help); }

  CLI::Option* operator()(std::int64_t* value) const {
    // CLI11's own conversion would read 010 as octal, and accept numbers that overflow.
    const auto take = [value, &known = option](const std::string& text) {
      *value = Word{.name = known.name, .text = text}.integer(known.least, known.most);
    };
    return app.add_option_function<std::string>(option.name, take, option.help)->type_name("N");
  }

  CLI::Option* operator()(std::string* value) const {
    return app.add_option(option.name, *value, option.help)->required(!option.is_flag());
  }

  CLI::Option* operator()(Words* value) const {
    CLI::Option* const added = app.add_option(option.name, *value, option.help);
    return option.is_flag() ? added->delimiter(',')->allow_extra_args(false) : added;
  }
};

void declare(CLI::App& app, const Command& command, const Command*& chosen) {
  for (const Option& option : command.options) {
    CLI::Option* const added = std::visit(Declare{.app = app, .option = option}, option.value);
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  }
  app.require_subcommand(0, 1);
  app.preparse_callback([&](std::size_t) { chosen = &command; });
  for (const Command& subcommand : command.subcommands) {
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand, chosen);
  }
}

/// Returns how many words are left for CLI11, which would rewrite some of another program's, such as "[a,b]".
int set_aside_command_line(const Command& program, std::span<char*> words) {
  if (words.size() < 2) return static_cast<int>(words.size());
  const auto command = std::ranges::find(program.subcommands, std::string_view(words[1]), &Command::name);
  if (command == program.subcommands.end() || command->command_line == nullptr)
    return static_cast<int>(words.size());
  auto ours_end = words.begin() + 2;
  while (ours_end != words.end() && std::string_view(*ours_end).starts_with('-') &&
         std::string_view(*ours_end) != "--") {
    const auto option = std::ranges::find(command->options, std::string_view(*ours_end++), &Option::name);
    if (option != command->options.end() && option->takes_value() && ours_end != words.end()) ++ours_end;
  }
  const bool has_separator = ours_end != words.end() && std::string_view(*ours_end) == "--";
  command->command_line->assign(ours_end + (has_separator ? 1 : 0), words.end());
  return static_cast<int>(ours_end - words.begin());
}

/// The build and the shells' completion ask about the commands, with flags that are not for users.
bool describes_itself(const Command& program, const Words& words) {
  if (words.size() < 2) return false;
  if (words[1] == "--private-manual") {
    harness::print(manual_of_commands(program));
  } else if (words[1] == "--private-complete") {
    harness::print(completions(program, std::span(words).subspan(2)));
  } else {
    return false;
  }
  return true;
}

int run(int argc, char** argv) {
  const Command program{
      .name = "tilefly",
      .summary = "Fourier transforms, convolutions and matrix products on NVIDIA GPUs, and on the CPU.",
      .subcommands = {fft_command(), matmul_command(), convolve_command(), spectrogram_command(),
                      exec_command(), info_command(), explain_command(), verify_command(), bench_command(),
                      tune_command(), generate_command(), cache_command()}};
  if (describes_itself(program, {argv, argv + argc})) return 0;
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", std::string("tilefly ") + tilefly_version());
  const Command* chosen = &program;
  declare(app, program, chosen);
  try {
    app.parse(set_aside_command_line(program, {argv, argv + argc}), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  } catch (const std::exception& error) {
    harness::warn(error.what());
    return exit_usage;
  }
  // A limit on file sizes then fails the write, and the unfinished file is removed. Another program would
  // inherit this, so it is spared.
  if (chosen->command_line == nullptr) std::signal(SIGXFSZ, SIG_IGN);
  if (chosen->run) return chosen->run();
  std::cerr << app.help();
  return exit_usage;
}

}  // namespace
}  // namespace tilefly::cli

int main(int argc, char** argv) {
  try {
    return tilefly::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    tilefly::harness::warn("out of memory");
  } catch (const std::exception& error) {
    tilefly::harness::warn(error.what());
  }
  return tilefly::cli::exit_failure;
}
