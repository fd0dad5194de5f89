#include "planner/wisdom.hpp"

#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/fork_safe.hpp"
#include "gpu/switches.hpp"
#include "planner/wisdom_book.hpp"

namespace tilefly {
namespace {

/// A limit on workspace from here up counts as none, even after parents have taken their shares off it.
constexpr std::size_t least_unlimited_bytes = std::size_t{1} << 62;

/// Everything but the problem that decides which method is fastest, or allowed.
std::string machine_text(const Target& target) {
  static constexpr std::array accuracies{"full", "ieee", "fast"};
  std::string text = format("cpu threads={}", target.threads);
  if (target.device != nullptr) {
    const gpu::DeviceProperties& device = target.device->properties();
    text = format("{} {} sm_{} multiprocessors={}", name_of(target.place), device.name, device.architecture,
                  device.multiprocessors);
    const std::string switches = gpu::code_switches_text(gpu::kernel_switches());
    if (!switches.empty()) text += " switches=" + switches;
  }
  text += format(" accuracy={}", accuracies.at(static_cast<std::size_t>(target.accuracy) - 1));
  if (target.max_workspace_bytes < least_unlimited_bytes) {
    text += format(" max_bytes={}", target.max_workspace_bytes);
  }
  return text;
}

WisdomBook read_file() {
  WisdomBook book;
  if (const std::optional<std::string> path = wisdom_path()) book.read(read_private_file(*path).value_or(""));
  return book;
}

struct Store {
  /// Reads the file again, to keep what other processes have added since.
  static void add_to_file(std::string_view lines) {
    const std::optional<std::string> path = wisdom_path();
    if (!path) return;
    update_private_file(*path, [&] {
      WisdomBook stored = read_file();
      stored.read(lines);
      return stored.text();
    });
  }

  ForkSafeMutex mutex;
  WisdomBook book = read_file();
};

void add(std::string_view lines) {
  auto& store = immortal<Store>();
  const std::scoped_lock lock(store.mutex);
  store.book.read(lines);
  Store::add_to_file(lines);
}

}  // namespace

std::optional<Method> recall(const Problem& problem, const Target& target) {
  auto& store = immortal<Store>();
  const std::scoped_lock lock(store.mutex);
  if (store.book.empty()) return std::nullopt;
  return store.book.find(machine_text(target), to_text(problem));
}

void remember(const Problem& problem, const Target& target, const Method& method) {
  add(WisdomBook::line_for(machine_text(target), to_text(problem), method));
}

std::string export_wisdom() {
  auto& store = immortal<Store>();
  const std::scoped_lock lock(store.mutex);
  return store.book.text();
}

void import_wisdom(std::string_view text) {
  WisdomBook imported;
  const WisdomBook::Tally tally = imported.read(text);
  if (tally.taken != 0) {
    add(imported.text());
  } else if (tally.passed_over != 0) {
    fail(Status::invalid,
         "none of the text's {} lines is intact wisdom in this release's format; export it again",
         tally.passed_over);
  }
}

void forget_wisdom() {
  auto& store = immortal<Store>();
  const std::scoped_lock lock(store.mutex);
  store.book = {};
}

std::optional<std::string> wisdom_path() {
  const std::optional<std::string> folder = cache_folder();
  if (!folder) return std::nullopt;
  return *folder + "/wisdom-1.txt";
}

}  // namespace tilefly
