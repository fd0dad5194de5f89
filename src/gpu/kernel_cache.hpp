// The disk cache of kernels that were compiled at run time. It needs no GPU, and no failure in it is an
// error.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefly::gpu {

/// Room for some thousands of kernels. Past it, those that were used longest ago are removed.
inline constexpr std::size_t kernel_cache_max_bytes = std::size_t{256} << 20;

/// Nothing if the environment names no cache folder.
std::optional<std::string> kernel_cache_folder();

/// `key` is a file name without folder or ending, and says all that the machine code depends on. A damaged
/// entry counts as missing.
std::optional<std::string> find_cached_kernel(std::string_view key);
void store_cached_kernel(std::string_view key, std::string_view cubin,
                         std::size_t max_bytes = kernel_cache_max_bytes);

struct CachedKernel {
  std::string path;
  std::size_t bytes = 0;
};

/// The most recently used is first.
std::vector<CachedKernel> list_cached_kernels();

/// Removes them all, and nothing else in the folder. Returns those that it removed.
std::vector<CachedKernel> clear_cached_kernels();

}  // namespace tilefly::gpu
