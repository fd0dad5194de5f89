#include "gpu/kept_workspace.hpp"

#include <bit>
#include <cstdint>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "gpu/caller.hpp"
#include "gpu/context.hpp"

namespace tilefly::gpu {
namespace {

/// What cuBLAS takes even for the smallest product. Any other work that needs more takes long enough to hide
/// the pool's cost. Sizes are powers of two, so one stream's blocks together are under twice this.
constexpr std::size_t largest_block = std::size_t{32} << 20;

struct Workspaces {
  std::mutex mutex;
  std::map<std::pair<std::uint64_t, std::size_t>, std::weak_ptr<KeptWorkspace>> by_generation_and_size;
};

}  // namespace

std::shared_ptr<KeptWorkspace> KeptWorkspace::of(const Device& device, std::size_t bytes, std::size_t limit) {
  if (bytes == 0 || bytes > largest_block || std::bit_ceil(bytes) > limit) return nullptr;
  auto& [mutex, workspaces] = immortal<Workspaces>();
  const std::scoped_lock lock(mutex);
  std::erase_if(workspaces, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<KeptWorkspace>& known = workspaces[{device.generation(), std::bit_ceil(bytes)}];
  std::shared_ptr<KeptWorkspace> workspace = known.lock();
  if (!workspace) known = workspace = std::make_shared<KeptWorkspace>(device, std::bit_ceil(bytes));
  return workspace;
}

void KeptWorkspace::queue_on(Stream stream, const std::function<void(std::byte*)>& queue) {
  Block& block = is_legacy_stream(stream) ? of_legacy_stream_ : of_other_streams_;
  // It outlasts the RunScope, at whose end the run leaves its event.
  const std::unique_lock lock(block.mutex, std::try_to_lock);
  gpu::queue_on(*device_, generation_, stream, "plan", [&] { queue(lock ? take(block, stream) : nullptr); });
}

std::byte* KeptWorkspace::take(Block& block, Stream stream) const {
  if (!is_legacy_stream(stream)) {
    // A graph may be launched at any time, on any stream.
    if (is_capturing(stream)) return nullptr;
    const unsigned long long id = id_of(stream);
    if (block.stream_id.value_or(id) != id &&
        !context_of(*device_).queued_work().has_finished(*block.stream_id))
      return nullptr;
    block.stream_id = id;
  }
  try {
    if (!block.memory) block.memory = allocate(*device_, bytes_);
  } catch (const Error& error) {
    if (error.status() != Status::no_memory) throw;
    block.memory = nullptr;
  }
  return block.memory->get();
}

}  // namespace tilefly::gpu
