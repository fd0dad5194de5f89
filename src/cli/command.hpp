// A subcommand as plain data. Only main.cpp includes CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <variant>
#include <vector>

namespace tilefly::cli {

using Words = std::vector<std::string>;

/// The exit statuses besides 0.
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_skipped = 77;  ///< As Automake's test harness reads it.

struct Option {
  /// "--flag", or a positional argument's "NAME". A single positional argument is required.
  std::string name;
  /// Holds the default. A flag takes a list as one word with commas.
  std::variant<bool*, std::int64_t*, std::string*, Words*> value;
  std::string help;
  Words choices{};
  std::int64_t least = 1;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_flag() const { return name.starts_with('-'); }
  [[nodiscard]] bool takes_value() const { return !std::holds_alternative<bool*>(value); }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options{};
  /// Owns what the options point to, and returns the exit status. Empty if there are subcommands.
  std::function<int()> run{};
  std::vector<Command> subcommands{};
  /// If not null, it takes another program's command line: all that follows `--` or our last flag, untouched.
  Words* command_line = nullptr;
};

Command info_command();
Command explain_command();
Command verify_command();
Command bench_command();
Command tune_command();
Command cache_command();
Command exec_command();
Command fft_command();
Command generate_command();
Command matmul_command();
Command convolve_command();
Command spectrogram_command();

}  // namespace tilefly::cli
