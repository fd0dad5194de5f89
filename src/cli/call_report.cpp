#include "cli/call_report.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "base/format.hpp"
#include "machine/cpu_profile.hpp"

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
  double saving;
};

std::vector<Line> with_few_shapes(const std::vector<Line>& lines) {
  std::vector<Line> few;
  for (Line line : lines) {
    if (few.size() >= most_lines) line.shape = compat::other_shapes;
    const auto same = std::ranges::find_if(few, [&](const Line& other) {
      return other.shape == line.shape && other.routine == line.routine && other.where == line.where &&
             other.because == line.because;
    });
    if (same == few.end()) {
      few.push_back(line);
    } else {
      same->calls += line.calls;
      same->cost += line.cost;
      same->saving += line.saving;
    }
  }
  return few;
}

/// `figures` gives the columns between the calls and the place, which `headings` names.
std::string table_of(std::vector<Line> lines, const std::string& headings, const auto& figures) {
  std::ranges::sort(lines, std::greater{}, &Line::cost);
  lines = with_few_shapes(lines);
  const Line titles{"routine", "shape", "where", "because", 0, 0, 0};
  const auto widest = [&](std::string_view Line::* field) {
    std::size_t width = (titles.*field).size();
    for (const Line& line : lines) width = std::max(width, (line.*field).size());
    return width;
  };
  const auto text_of = [&](const Line& line, const auto& calls, const std::string& middle) {
    return format("{:<{}}  {:<{}} {:>10} {}  {:<10} {}\n", line.routine, widest(&Line::routine), line.shape,
                  widest(&Line::shape), calls, middle, line.where, line.because);
  };
  std::string text = text_of(titles, "calls", headings);
  for (const Line& line : lines) text += text_of(line, line.calls, figures(line));
  return text;
}

std::string device_table(const std::vector<Line>& lines) {
  return table_of(lines, format("{:>10}", "GFLOP"),
                  [](const Line& line) { return format("{:10.1f}", 1e-9 * line.cost); });
}

std::string host_table(const std::vector<Line>& lines, double run_seconds) {
  const auto figures = [&](const Line& line) {
    return format("{:9.3f} {:5.0f}% {:9.3f}", line.cost, 100 * line.cost / run_seconds, line.saving);
  };
  double seconds = 0;
  double saving = 0;
  for (const Line& line : lines) {
    seconds += line.cost;
    saving += line.saving;
  }
  saving -= machine::cpu::cuda_start_seconds + machine::cpu::compiling_seconds;
  return table_of(lines, format("{:>9} {:>6} {:>9}", "seconds", "share", "saving"), figures) +
         format("These calls took {:.2f} s, over all threads, in a run of {:.2f} s. {}\n", seconds,
                run_seconds,
                saving > 0 ? format("An H100 would be expected to save {:.2f} s of those that ran on the "
                                    "CPU, its set-up counted.",
                                    saving)
                           : "Those that ran on the CPU would not repay setting up an H100.");
}

}  // namespace

CallReport::CallReport()
    : file_(memfd_create("tilefly-report", MFD_CLOEXEC | MFD_ALLOW_SEALING)), sheet_(make_sheet(file_)) {}

std::string CallReport::path() const { return format("/proc/{}/fd/{}", getpid(), file_); }

std::string CallReport::text() const {
  if (!has_seen_a_process())
    return "tilefly: could not see into the program: it is linked statically, is set-user-ID, or is for "
           "another kind of machine\n";
  std::vector<Line> on_host;
  std::vector<Line> queued;
  for (const TallyRow& row : sheet_->rows) {
    if (row.calls == 0) continue;
    (row.is_queued ? queued : on_host)
        .push_back({row.routine.data(), row.shape.data(), row.where.data(), row.because.data(), row.calls,
                    row.cost, row.saving});
  }
  if (on_host.empty() && queued.empty()) {
    return "tilefly: saw no call of cuFFT, FFTW or a matrix product. It cannot see a library that is linked "
           "statically, or what a tuned LAPACK does inside.\n";
  }
  const std::chrono::duration<double> run = std::chrono::steady_clock::now() - start_;
  if (queued.empty()) return host_table(on_host, run.count());
  return device_table(queued) + (on_host.empty() ? "" : "\n" + host_table(on_host, run.count()));
}

}  // namespace tilefly::cli
