#include "cli/harness/jobs.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/format.hpp"

namespace tilefly::harness {
namespace {

constexpr const char* erase_line = "\r\033[K";

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void warn(std::string_view message) {
  const char* const over_progress = isatty(STDERR_FILENO) != 0 ? erase_line : "";
  std::fputs(format("{}tilefly: {}\n", over_progress, message).c_str(), stderr);
}

Progress::Progress(std::string activity, std::size_t total)
    : activity_(std::move(activity)), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {
  show(format("{} 0/{}", activity_, total_));
}

Progress::~Progress() { show(""); }

void Progress::advance(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  if (!lines.empty()) {
    show("");
    print(lines);
  }
  show(format("{} {}/{}", activity_, ++done_, total_));
}

void Progress::show(std::string_view text) const {
  if (on_terminal_) std::fputs(format("{}{}", erase_line, text).c_str(), stderr);
}

}  // namespace tilefly::harness
