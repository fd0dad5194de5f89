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
/// the pool's cost. Sizes are powers of two, so all blocks together are under twice this.
constexpr std::size_t largest_block = std::size_t{32} << 20;

struct Blocks {
  std::mutex mutex;
  std::map<std::pair<std::uint64_t, std::size_t>, std::weak_ptr<KeptWorkspace>> by_generation_and_size;
};

}  // namespace

std::shared_ptr<KeptWorkspace> KeptWorkspace::of(const Device& device, std::size_t bytes, std::size_t limit) {
  if (bytes == 0 || bytes > largest_block || std::bit_ceil(bytes) > limit) return nullptr;
  auto& [mutex, blocks] = immortal<Blocks>();
  const std::scoped_lock lock(mutex);
  std::erase_if(blocks, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<KeptWorkspace>& known = blocks[{device.generation(), std::bit_ceil(bytes)}];
  std::shared_ptr<KeptWorkspace> block = known.lock();
  try {
    if (!block) known = block = std::make_shared<KeptWorkspace>(device, std::bit_ceil(bytes));
  } catch (const Error& error) {
    if (error.status() != Status::no_memory) throw;
  }
  return block;
}

bool KeptWorkspace::lend(Stream stream, const std::function<void(std::byte*)>& queue) {
  // A graph may be launched at any time, on any stream.
  if (!is_legacy_stream(stream) && is_capturing(stream)) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const unsigned long long id = id_of(stream);
  if (id != stream_id_ && !(is_recorded_ && last_run_.has_passed())) return false;
  stream_id_ = id;
  is_recorded_ = false;
  queue(memory_.get());
  last_run_.record(stream);
  is_recorded_ = true;
  return true;
}

}  // namespace tilefly::gpu
