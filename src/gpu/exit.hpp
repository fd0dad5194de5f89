// A process may exit while other threads are inside NVIDIA's libraries, whose exit handlers then destroy what
// those threads are using. So the exiting thread first waits for their calls, and later calls pause. For this
// folder alone.
#pragma once

#include <thread>

namespace tilefly::gpu {

/// Lasts as long as a thread's call of ours uses NVIDIA's libraries. They do not nest. During exit, any
/// thread but the exiting one pauses at both ends, and most often the process is gone before it would go on.
class ExitDelay {
 public:
  ExitDelay();
  ~ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;
};

/// For an exit handler that is registered after a library's own, and so runs before them.
void hold_other_threads();

/// For the time in which a library registers exit handlers in the middle of a call. Only the main thread's
/// exit can be met before all handlers. For any other's, the result keeps registering hold_other_threads
/// anew.
[[nodiscard]] std::jthread keep_exit_handler_newest() noexcept;

/// Whether the exiting thread has waited so long that no more kernels should be compiled.
bool exit_is_overdue();

/// Whether the process has begun to exit, so that vendor libraries may have torn themselves down.
bool is_exiting();

/// Throws no_gpu if is_exiting, unless on the exiting thread, which no library's teardown can overtake.
void refuse_during_exit();

/// Makes is_exiting true before any exit handler that exists by now is run. For use after a library's start.
void watch_for_exit();

}  // namespace tilefly::gpu
