// What the build puts into the library: the kernels' source text, and the machine code that nvcc made of it.
// build-aux/embed-kernels writes these tables in assembly, with every member the size of a pointer.
#pragma once

#include <cstddef>
#include <span>

namespace tilefly::gpu {

/// One .cuh or .cu file under src/kernels/.
struct EmbeddedSource {
  const char* path;  ///< Relative to src/, such as "kernels/fft/pass.cuh".
  const char* text;  ///< Ends with a zero byte, which `size` does not count.
  std::size_t size;
};

/// One .cu file's built-in kernels.
struct EmbeddedFatbin {
  const char* name;        ///< The file's name without folder or ending.
  const char* path;        ///< Its EmbeddedSource's path.
  const std::byte* image;  ///< For cuLibraryLoadData. Null if nvcc did not build this file.
  std::size_t size;
  std::size_t hopper_only;  ///< Not zero if the file compiles only as sm_90a.
};

struct EmbeddedTables {
  const EmbeddedSource* sources;
  std::size_t source_count;
  const EmbeddedFatbin* fatbins;
  std::size_t fatbin_count;
  const char* architectures;
};

extern "C" [[gnu::visibility("hidden")]] const EmbeddedTables tilefly_embedded_tables;

/// Empty in a build without CUDA, as are the others.
inline std::span<const EmbeddedSource> embedded_sources() {
  return {tilefly_embedded_tables.sources, tilefly_embedded_tables.source_count};
}

inline std::span<const EmbeddedFatbin> embedded_fatbins() {
  return {tilefly_embedded_tables.fatbins, tilefly_embedded_tables.fatbin_count};
}

/// What the portable fatbins hold, such as "sm_80 sm_90 compute_90".
inline const char* embedded_architectures() { return tilefly_embedded_tables.architectures; }

}  // namespace tilefly::gpu
