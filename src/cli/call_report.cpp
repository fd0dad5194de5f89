#include "cli/call_report.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "base/format.hpp"

namespace tilefly::cli {
namespace {

using compat::TallyRow;
using compat::TallySheet;

/// The seals are how the libraries know it from any other file.
const TallySheet* make_sheet(int file) {
  const bool is_made = file >= 0 && ftruncate(file, sizeof(TallySheet)) == 0 &&
                       fcntl(file, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK) == 0;
  void* const memory =
      is_made ? mmap(nullptr, sizeof(TallySheet), PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot set up the report");
  return static_cast<const TallySheet*>(memory);
}

/// A row's values at one moment, since a process that the program left behind may still be counting.
struct Line {
  const TallyRow* row;
  std::uint64_t calls;
  std::uint64_t nanoseconds;
};

}  // namespace

CallReport::CallReport()
    : file_(memfd_create("tilefly-report", MFD_CLOEXEC | MFD_ALLOW_SEALING)), sheet_(make_sheet(file_)) {}

std::string CallReport::path() const { return format("/proc/{}/fd/{}", getpid(), file_); }

std::string CallReport::table() const {
  std::vector<Line> lines;
  for (const TallyRow& row : sheet_->rows) {
    if (row.calls > 0) lines.push_back({.row = &row, .calls = row.calls, .nanoseconds = row.nanoseconds});
  }
  if (lines.empty()) return "";
  std::ranges::sort(lines, std::greater{}, &Line::nanoseconds);
  std::string text =
      format("{:<28} {:>10} {:>10}  {:<10} {}\n", "routine", "calls", "seconds", "where", "because");
  for (const auto& [row, calls, nanoseconds] : lines) {
    text += format("{:<28} {:>10} {:>10.3f}  {:<10} {}\n", row->routine.data(), calls,
                   1e-9 * static_cast<double>(nanoseconds), text_of(row->placement.executor),
                   text_of(row->placement.reason));
  }
  return text;
}

}  // namespace tilefly::cli
