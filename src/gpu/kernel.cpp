#include "gpu/kernel.hpp"

#include <array>
#include <limits>

#include "base/error.hpp"
#include "gpu/context.hpp"
#include "gpu/module.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/source.hpp"

namespace tilefly::gpu {
namespace {

CUlaunchAttribute cluster_attribute(const BlockShape& shape) {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attribute.value.clusterDim = {.x = static_cast<unsigned>(shape.cluster_blocks), .y = 1, .z = 1};
  return attribute;
}

CUlaunchConfig configure(const BlockShape& shape, std::int64_t blocks, Stream stream,
                         CUlaunchAttribute& cluster) {
  return {.gridDimX = static_cast<unsigned>(blocks),
          .gridDimY = 1,
          .gridDimZ = 1,
          .blockDimX = static_cast<unsigned>(shape.threads),
          .blockDimY = 1,
          .blockDimZ = 1,
          .sharedMemBytes = static_cast<unsigned>(shape.shared_bytes),
          .hStream = handle_of(stream),
          .attrs = &cluster,
          .numAttrs = shape.cluster_blocks > 1 ? 1U : 0U};
}

/// Refuses a shape that the device cannot run now, while the planner can still choose another.
Kernel checked(const LoadedKernel& loaded, BlockShape shape) {
  const DeviceProperties& properties = loaded->device->properties();
  int max_threads = 1024;  // For a block, on every architecture.
  if (!loaded->device->is_offline()) {
    check(
        driver().cuFuncGetAttribute(&max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, loaded->function),
        "read a kernel's properties");
  }
  Kernel kernel(loaded, shape);
  if (shape.threads > max_threads || shape.shared_bytes > properties.shared_bytes_per_block ||
      (shape.cluster_blocks > 1 && !properties.has_clusters) || kernel.resident_blocks() == 0) {
    fail(Status::unsupported,
         "{} cannot run {} with {} threads, {} bytes of shared memory and clusters of {}", properties.name,
         loaded->name, shape.threads, shape.shared_bytes, shape.cluster_blocks);
  }
  return kernel;
}

}  // namespace

int Kernel::resident_blocks() const {
  if (loaded_->device->is_offline()) {
    const DeviceProperties& gpu = loaded_->device->properties();
    return shape_.cluster_blocks <= profile_of(gpu).cluster_blocks ? gpu.multiprocessors : 0;
  }
  int count = 0;
  if (shape_.cluster_blocks == 1) {
    check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&count, loaded_->function, shape_.threads,
                                                               shape_.shared_bytes),
          "find a kernel's occupancy");
    return count * loaded_->device->properties().multiprocessors;
  }
  CUlaunchAttribute cluster = cluster_attribute(shape_);
  const CUlaunchConfig config = configure(shape_, shape_.cluster_blocks, nullptr, cluster);
  const CUresult result = driver().cuOccupancyMaxActiveClusters(&count, loaded_->function, &config);
  if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE) return 0;
  check(result, "find a kernel's occupancy");
  return count * shape_.cluster_blocks;
}

void Kernel::launch_bytes(std::int64_t blocks, std::span<const std::byte> arguments, Stream stream,
                          bool early) const {
  if (blocks < 1 || blocks > std::numeric_limits<int>::max()) {
    fail(Status::internal, "{} was launched with {} blocks", loaded_->name, blocks);
  }
  std::array<CUlaunchAttribute, 2> attributes{cluster_attribute(shape_)};
  CUlaunchConfig config = configure(shape_, blocks, stream, attributes[0]);
  if (early && loaded_->can_wait_for_predecessor) {
    CUlaunchAttribute& overlap = attributes.at(config.numAttrs++);
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
  }
  void* parameter = const_cast<std::byte*>(arguments.data());
  const CUresult result = driver().cuLaunchKernelEx(&config, loaded_->function, &parameter, nullptr);
  if (result != CUDA_SUCCESS) fail_with(result, format("launch {}", loaded_->name).c_str());
}

Kernel built_in_kernel(const Device& device, std::string_view file, std::string_view name, BlockShape shape) {
  return checked(load_built_in(device, file, name), shape);
}

Kernel compiled_kernel(const Device& device, const KernelInstance& instance, BlockShape shape) {
  return checked(load_compiled(device, include_line(instance.header) + instance.text, instance.name), shape);
}

}  // namespace tilefly::gpu
