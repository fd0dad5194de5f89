// Long lists of work, counted off on a terminal.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>

namespace tilefly::harness {

/// Writes to stdout at once, so that a run that is cut short keeps its lines. Throws if it cannot.
void print(std::string_view text);

/// A line on stderr, after the program's name.
void warn(std::string_view message);

/// A count on the last line of stderr, if that is a terminal. Safe to use from many threads.
class Progress {
 public:
  Progress(std::string activity, std::size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Counts one item off, and prints `lines` above the count.
  void advance(std::string_view lines = {});

 private:
  void show(std::string_view text) const;

  std::string activity_;
  std::size_t total_;
  std::size_t done_ = 0;
  bool on_terminal_;
  std::mutex mutex_;
};

}  // namespace tilefly::harness
