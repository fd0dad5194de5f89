// Temporary files, which go even when a signal ends the program.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace tilefly::harness {

/// While one exists, a signal that would end the program, such as SIGTERM, is only noted, whichever thread
/// gets it. It takes effect when the last one goes, so destructors run first. An ignored signal stays
/// ignored.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

 private:
  std::vector<int> caught_;
};

/// Throws if a signal has been deferred. Long work calls this between its parts.
void stop_if_signalled();

/// Waits for a child process and tells whether it succeeded. A deferred signal goes to it too, and then
/// throws.
bool wait_for_success(pid_t child);

/// A new folder that is removed with all that it holds. Signals are deferred until then.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  DeferredSignals deferred_;
  std::filesystem::path path_;
};

}  // namespace tilefly::harness
