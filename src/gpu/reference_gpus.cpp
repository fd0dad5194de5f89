#include "gpu/reference_gpus.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "base/text.hpp"
#include "machine/gpu_profile.hpp"

namespace tilefly::gpu {
namespace {

DeviceProperties properties_of(const machine::ReferenceGpu& row) {
  const std::size_t drivers_kibibytes = row.architecture >= 80 ? 1 : 0;
  return {.name = row.name,
          .architecture = row.architecture,
          .multiprocessors = row.multiprocessors,
          .threads_per_multiprocessor = row.threads,
          .registers_per_multiprocessor = 65536,
          .shared_bytes_per_block = (row.shared_kibibytes - drivers_kibibytes) << 10,
          .shared_bytes_per_multiprocessor = row.shared_kibibytes << 10,
          .l2_bytes = row.l2_mebibytes << 20,
          .memory_bytes = row.memory_gibibytes << 30,
          .memory_bytes_per_second = row.bytes_per_second,
          .clock_hertz = row.clock_hertz,
          .single_to_double_ratio = row.single_to_double_ratio,
          .has_clusters = row.profile.cluster_blocks > 1};
}

struct References {
  References() { std::ranges::transform(machine::reference_gpus(), std::back_inserter(list), properties_of); }

  std::vector<DeviceProperties> list;
};

}  // namespace

std::span<const DeviceProperties> reference_gpus() { return immortal<References>().list; }

const DeviceProperties& reference_gpu(int architecture) {
  const std::span<const DeviceProperties> gpus = reference_gpus();
  const auto found = std::ranges::find(gpus, architecture, &DeviceProperties::architecture);
  if (found != gpus.end()) return *found;
  fail(Status::invalid, "there is no architecture {}; choose among {}", architecture,
       join(gpus, " ", &DeviceProperties::architecture));
}

}  // namespace tilefly::gpu
