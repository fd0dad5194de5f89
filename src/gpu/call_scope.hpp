// The beginning and the end of a call, and how it fares on a full GPU. For this folder alone.
#pragma once

#include <string>

#include "gpu/call.hpp"

namespace tilefly::gpu {

/// These come in pairs, and nest. Only the outermost pair counts.
void begin_call(const Device* device) noexcept;
void end_call() noexcept;

class CallScope {
 public:
  explicit CallScope(const Device* device = nullptr) { begin_call(device); }
  ~CallScope() { end_call(); }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
};

/// Throws no_memory, and notes it in the call.
[[noreturn]] void fail_for_lack_of_memory(const std::string& message);

/// Whether the call's GPU has no room for even one more page, once our pool has given back what it can.
bool gpu_is_full();

/// Compiling takes about a second, so this throws if that would be in vain: no_memory on a GPU that is too
/// full, and no_gpu if the process is waiting to exit.
void check_worth_compiling();

}  // namespace tilefly::gpu
