// What the MPI library needs beyond the public API. As in common.hpp, nothing here is a promise.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace tilefly {

/// The arrays of one rank: {in, null, out} or {a, b, c}.
using LocalArrays = std::array<const tilefly_array*, 3>;

/// What a call's arrays and options say of where it computes.
struct LocalSite {
  std::int32_t memory = TILEFLY_MEMORY_DETECT;  ///< If no array says.
  tilefly_options options{};  ///< At this release's size, and with the device of any array that has data.
};

}  // namespace tilefly

#pragma GCC visibility push(default)
extern "C" {

/// Makes "`function`: `cause`" the thread's last error, and returns `status`. It needs no memory.
tilefly_status tilefly_private_fail(const char* function, tilefly_status status, const char* cause);

/// Checks all that a planning call would, but for how the shapes and types fit together.
tilefly_status tilefly_private_locate(const tilefly::LocalArrays* arrays, const tilefly_options* options,
                                      tilefly::LocalSite* site);

/// Gives a caller's launch, which may be null, at this release's size.
tilefly_status tilefly_private_read_launch(const tilefly_launch* given, tilefly_launch* launch);

/// About what a plan keeps besides workspace, wherever that is: its tables, and its own objects.
std::size_t tilefly_private_kept_bytes(const tilefly_plan* plan);

/// Sets options->device to the GPU that they choose, and notes its generation. Starts CUDA.
tilefly_status tilefly_private_choose_device(tilefly_options* options, std::uint64_t* generation);

/// Fails if the options' GPU has been reset since `generation`, or if their stream cannot be waited for.
tilefly_status tilefly_private_check_device(const tilefly_options* options, std::uint64_t generation);

/// Does `work` with the context of the options' GPU current, which a CUDA-aware MPI needs.
tilefly_status tilefly_private_on_device(const std::function<void()>* work, const tilefly_options* options);

tilefly_status tilefly_private_allocate_pinned(std::shared_ptr<std::byte>* memory, std::size_t bytes,
                                               const tilefly_options* options);
}
#pragma GCC visibility pop
