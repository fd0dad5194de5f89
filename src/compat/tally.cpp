#include "compat/tally.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <functional>

#include "base/log.hpp"
#include "compat/pace.hpp"
#include "compat/tally_sheet.hpp"

namespace tilefly::compat {
namespace {

/// Null if the file is not a sheet, as when `tilefly exec` has ended before a process that it started.
TallySheet* map_sheet(const char* path) {
  const int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (file < 0) return nullptr;
  struct stat facts{};
  const bool is_sheet =
      fcntl(file, F_GET_SEALS) > 0 && fstat(file, &facts) == 0 && facts.st_size == sizeof(TallySheet);
  void* const memory =
      is_sheet ? mmap(nullptr, sizeof(TallySheet), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<TallySheet*>(memory);
}

TallySheet* find_sheet() {
  const std::string path(environment_variable(tally_variable));
  if (TallySheet* shared = path.empty() ? nullptr : map_sheet(path.c_str())) {
    ++shared->processes;
    return shared;
  }
  return log_enabled() ? new TallySheet() : nullptr;
}

constexpr std::string_view text_of(Executor executor) {
  if (executor == Executor::passed_on) return "passed on";
  return executor == Executor::cpu ? "CPU" : "GPU";
}

void begin_row(TallyRow& row, const CallKind& kind) {
  const auto set = [](auto& field, std::string_view text) { text.copy(field.data(), field.size() - 1); };
  set(row.routine, kind.routine);
  set(row.shape, kind.shape);
  set(row.where, kind.where);
  set(row.because, kind.because);
  row.is_queued = kind.is_queued;
  log_line("{}{}{}: {}, because {}", kind.routine, kind.shape.empty() ? "" : " ", kind.shape, kind.where,
           kind.because);
}

}  // namespace

TallySheet* tally_sheet() {
  static TallySheet* const sheet = find_sheet();
  return sheet;
}

void add_to_sheet(TallySheet& sheet, const CallKind& kind, double cost, double saving) {
  std::uint64_t hash = 0;
  for (const std::string_view text : {kind.routine, kind.shape, kind.where, kind.because})
    hash = mixed(hash, static_cast<std::int64_t>(std::hash<std::string_view>{}(text)));
  const std::uint64_t key = hash | 1U;
  const bool has_own_shape = !kind.shape.empty() && kind.shape != other_shapes;
  for (std::size_t probe = 0; probe < sheet.rows.size(); ++probe) {
    TallyRow& row = sheet.rows[(hash + probe) % sheet.rows.size()];
    std::uint64_t found = row.key.load(std::memory_order_relaxed);
    if (found == 0 && has_own_shape && sheet.shapes++ >= TallySheet::most_shapes) {
      CallKind folded = kind;
      folded.shape = other_shapes;
      add_to_sheet(sheet, folded, cost, saving);
      return;
    }
    if (found == 0 && row.key.compare_exchange_strong(found, key)) {
      begin_row(row, kind);
    } else if (found != key) {
      continue;
    }
    row.calls.fetch_add(1, std::memory_order_relaxed);
    row.cost.fetch_add(cost, std::memory_order_relaxed);
    if (saving > 0) row.saving.fetch_add(saving, std::memory_order_relaxed);
    return;
  }
}

void note_call(const char* routine, const HostWork& work, const std::function<std::string()>& describe,
               Placement placement, double seconds) noexcept try {
  // A product with alpha = 0 is small at any size, and one that the GPU failed was begun twice.
  const bool shows_pace = work.operations >= least_operations_for_gpu &&
                          placement.reason != PlacementReason::small &&
                          placement.reason != PlacementReason::gpu_failed;
  if (shows_pace) note_pace(work, placement.executor, seconds);
  TallySheet* const sheet = tally_sheet();
  if (sheet == nullptr) return;
  const bool has_report = sheet->processes > 0;
  HostWork timed = work;
  timed.cpu_seconds = seconds;
  const bool might_go = has_report && shows_pace && placement.executor != Executor::gpu;
  const Expectation expected = might_go ? expectation_of(timed) : Expectation{};
  add_to_sheet(*sheet,
               {.routine = routine,
                .shape = has_report ? describe() : "",
                .where = text_of(placement.executor),
                .because = text_of(placement.reason)},
               seconds, expected.saving > 0 ? seconds - expected.gpu_seconds : 0);
} catch (const std::bad_alloc&) {
  return;  // The report misses one call, which is better than failing it.
}

}  // namespace tilefly::compat
