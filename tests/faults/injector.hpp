// Makes the host's allocations, or the calls of the stand-in's driver and compiler, fail on request.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <ostream>
#include <string_view>
#include <vector>

#include "standin/observer.hpp"

namespace tilefly::test {

struct Fault {
  enum class Kind {
    host_memory,    ///< Of operator new and posix_memalign, except within the stand-in.
    device_memory,  ///< Any call says that memory has run out. If that lasts, the later allocations do too.
    driver,         ///< Any call says that the GPU has failed.
  };

  static constexpr long never = std::numeric_limits<long>::max();

  Kind kind = Kind::host_memory;
  long index = 0;  ///< How many allocations or calls go well first, on all threads together.
  bool lasts = false;
};

std::ostream& operator<<(std::ostream& stream, const Fault& fault);

/// Starts the count. Between `pause_fault` and `resume_fault` nothing fails or is counted.
void set_fault(const Fault& fault);
void resume_fault();
void pause_fault();

/// The function that failed first since `set_fault`, or nothing.
std::string_view struck_function();

Fault::Kind fault_kind();

/// How many kernels the stand-in has been asked to launch in this process.
long launch_count();

/// The index of each allocation in `work` whose innermost `frames` callers no earlier one had. Only those
/// between `resume_fault` and `pause_fault` count.
std::vector<long> allocations_from_new_places(int frames, const std::function<void()>& work);

/// All that the process has allocated and not freed.
std::size_t heap_bytes();

/// Zeros without the stand-in, or before it is loaded.
standin::Census census();

}  // namespace tilefly::test
