#include "gpu/kernel_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"

namespace tilefly::gpu {
namespace {

constexpr std::string_view ending = ".kernel";

std::string path_of(const std::string& folder, std::string_view key) {
  return format("{}/{}{}", folder, key, ending);
}

/// With the key in the label, a file that was renamed counts as damaged.
std::string label_of(std::string_view key) { return format("tilefly-kernel 1 {}", key); }

/// Also true of the temporary file that a killed writer leaves.
bool is_entry(const std::filesystem::path& path) {
  return path.extension() == ending || path.stem().extension() == ending;
}

void trim(std::size_t max_bytes) {
  std::size_t bytes = 0;
  for (const CachedKernel& kernel : list_cached_kernels()) {
    bytes += kernel.bytes;
    if (bytes > max_bytes) unlink(kernel.path.c_str());
  }
}

}  // namespace

std::optional<std::string> kernel_cache_folder() {
  const std::optional<std::string> root = cache_folder();
  if (!root) return std::nullopt;
  return *root + "/kernels";
}

std::optional<std::string> find_cached_kernel(std::string_view key) {
  const std::optional<std::string> folder = kernel_cache_folder();
  if (!folder) return std::nullopt;
  const std::string path = path_of(*folder, key);
  std::optional<std::string> cubin = read_checked_file(path, label_of(key));
  // The time of last change serves as the time of last use.
  if (cubin) utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return cubin;
}

void store_cached_kernel(std::string_view key, std::string_view cubin, std::size_t max_bytes) {
  const std::optional<std::string> folder = kernel_cache_folder();
  if (folder && write_checked_file(path_of(*folder, key), label_of(key), cubin)) trim(max_bytes);
}

std::vector<CachedKernel> list_cached_kernels() {
  const std::optional<std::string> folder = kernel_cache_folder();
  if (!folder) return {};
  std::multimap<std::pair<time_t, long>, CachedKernel, std::greater<>> by_use;
  for (const std::string& name : names_in_folder(*folder)) {
    const std::string path = format("{}/{}", *folder, name);
    struct stat status{};
    // Another process may remove a file at any moment.
    if (!is_entry(name) || stat(path.c_str(), &status) != 0) continue;
    by_use.insert({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                   {.path = path, .bytes = static_cast<std::size_t>(status.st_size)}});
  }
  std::vector<CachedKernel> kernels;
  kernels.reserve(by_use.size());
  for (auto& [time, kernel] : by_use) kernels.push_back(std::move(kernel));
  return kernels;
}

std::vector<CachedKernel> clear_cached_kernels() {
  std::vector<CachedKernel> kernels = list_cached_kernels();
  std::erase_if(kernels, [](const CachedKernel& kernel) { return unlink(kernel.path.c_str()) != 0; });
  return kernels;
}

}  // namespace tilefly::gpu
