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

/// A program may have thousands of shapes. The least of them are summed by routine and reason.
constexpr std::size_t most_lines = 40;

/// A row's values at one moment, since a process that the program left behind may still be counting.
struct Line {
  std::string_view routine;
  std::string_view shape;
  std::string_view where;
  std::string_view because;
  std::uint64_t calls;
  double cost;
};

std::string host_table(const std::vector<Line>& lines) {
  if (lines.empty()) return "";
  std::string text =
      format("{:<28} {:>10} {:>10}  {:<10} {}\n", "routine", "calls", "seconds", "where", "because");
  for (const Line& line : lines)
    text += format("{:<28} {:>10} {:>10.3f}  {:<10} {}\n", line.routine, line.calls, line.cost, line.where,
                   line.because);
  return text;
}

std::vector<Line> with_few_shapes(const std::vector<Line>& lines) {
  std::vector<Line> few;
  for (Line line : lines) {
    if (few.size() >= most_lines) line.shape = compat::other_shapes;
    const auto same = std::ranges::find_if(few, [&](const Line& other) {
      return other.shape == line.shape && other.routine == line.routine && other.because == line.because;
    });
    if (same == few.end()) {
      few.push_back(line);
    } else {
      same->calls += line.calls;
      same->cost += line.cost;
    }
  }
  return few;
}

std::string device_table(const std::vector<Line>& lines) {
  if (lines.empty()) return "";
  const auto widest = [&](std::string_view Line::* field) {
    return (std::ranges::max(lines, {}, [&](const Line& line) { return (line.*field).size(); }).*field)
        .size();
  };
  const auto text_of = [&](const Line& line, const auto& calls, const std::string& work) {
    return format("{:<{}}  {:<{}} {:>10} {:>10}  {:<10} {}\n", line.routine, widest(&Line::routine),
                  line.shape, widest(&Line::shape), calls, work, line.where, line.because);
  };
  std::string text = text_of({"routine", "shape", "where", "because", 0, 0}, "calls", "GFLOP");
  for (const Line& line : lines) text += text_of(line, line.calls, format("{:.1f}", 1e-9 * line.cost));
  return text;
}

}  // namespace

CallReport::CallReport()
    : file_(memfd_create("tilefly-report", MFD_CLOEXEC | MFD_ALLOW_SEALING)), sheet_(make_sheet(file_)) {}

std::string CallReport::path() const { return format("/proc/{}/fd/{}", getpid(), file_); }

std::string CallReport::table() const {
  std::vector<Line> on_host;
  std::vector<Line> on_device;
  for (const TallyRow& row : sheet_->rows) {
    if (row.calls == 0) continue;
    const Line line{row.routine.data(), row.shape.data(), row.where.data(),
                    row.because.data(), row.calls,        row.cost};
    (line.shape.empty() ? on_host : on_device).push_back(line);
  }
  std::ranges::sort(on_host, std::greater{}, &Line::cost);
  std::ranges::sort(on_device, std::greater{}, &Line::cost);
  return host_table(on_host) + (on_host.empty() || on_device.empty() ? "" : "\n") +
         device_table(with_few_shapes(on_device));
}

}  // namespace tilefly::cli
