#include "gpu/device.hpp"

#include <array>
#include <deque>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "gpu/context.hpp"

namespace tilefly::gpu {
namespace {

DeviceProperties read_properties(CUdevice device) {
  const auto number = [&](CUdevice_attribute attribute) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, attribute, device), "read a GPU's properties");
    return value;
  };
  const auto bytes = [&](CUdevice_attribute attribute) {
    return static_cast<std::size_t>(number(attribute));
  };
  const auto hertz = [&](CUdevice_attribute kilohertz) { return 1e3 * number(kilohertz); };

  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size(), device), "read a GPU's name");
  std::size_t memory_bytes = 0;
  check(driver().cuDeviceTotalMem(&memory_bytes, device), "read a GPU's memory size");
  // The bus moves data on both edges of its clock.
  const double bytes_per_cycle = 2 * (number(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8.0);
  return {
      .name = name.data(),
      .architecture = 10 * number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .multiprocessors = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threads_per_multiprocessor = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .registers_per_multiprocessor = number(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .shared_bytes_per_block = bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .shared_bytes_per_multiprocessor = bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .l2_bytes = bytes(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .memory_bytes = memory_bytes,
      .memory_bytes_per_second = bytes_per_cycle * hertz(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
      .clock_hertz = hertz(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .single_to_double_ratio = number(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
      .has_clusters = number(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0,
  };
}

/// Both by ordinal.
struct Devices {
  Devices() {
    int count = 0;
    check(driver().cuDeviceGetCount(&count), "count the GPUs");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      CUdevice handle = 0;
      check(driver().cuDeviceGet(&handle, ordinal), "find a GPU");
      const Device& device = list.emplace_back(ordinal, read_properties(handle));
      contexts.emplace_back(handle, device.properties().memory_bytes);
    }
  }

  std::deque<Device> list;
  std::deque<PrimaryContext> contexts;
};

/// Only once the driver has started.
Devices& devices() { return immortal<Devices>(); }

}  // namespace

std::optional<std::string> why_no_gpu() {
  if (std::optional<std::string> failure = start_driver()) return failure;
  try {
    if (devices().list.empty()) return "the driver reports no GPU";
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

int device_count() { return why_no_gpu() ? 0 : static_cast<int>(devices().list.size()); }

const Device& open_device(int ordinal) {
  if (const std::optional<std::string> reason = why_no_gpu()) fail(Status::no_gpu, "no GPU: {}", *reason);
  const std::deque<Device>& list = devices().list;
  if (ordinal < 0 || ordinal >= std::ssize(list)) {
    fail(Status::invalid, "there is no GPU {}; choose one from 0 to {}", ordinal, list.size() - 1);
  }
  return list[static_cast<std::size_t>(ordinal)];
}

const Device& current_device() {
  const Device& first = open_device(0);
  // A call that fails would show as an error under compute-sanitizer, so it is not made without a context.
  CUcontext context = nullptr;
  CUdevice current = 0;
  if (driver().cuCtxGetCurrent(&context) != CUDA_SUCCESS || context == nullptr ||
      driver().cuCtxGetDevice(&current) != CUDA_SUCCESS) {
    return first;
  }
  for (const Device& device : devices().list) {
    if (context_of(device).device() == current) return device;
  }
  return first;
}

PrimaryContext& context_of(const Device& device) {
  return devices().contexts[static_cast<std::size_t>(device.ordinal())];
}

}  // namespace tilefly::gpu
