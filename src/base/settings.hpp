// The defaults that the environment sets. Each variable is read once, when it is first needed, and an empty
// one counts as unset. A value that makes no sense is thrown as invalid, on every use.
#pragma once

#include <cstdint>
#include <string_view>

namespace tilefly {

/// The values are those of the public TILEFLY_BACKEND_* constants.
enum class Backend : std::uint8_t { automatic = 1, cpu = 2, gpu = 3 };

/// The values are those of the public TILEFLY_ACCURACY_* constants.
enum class Accuracy : std::uint8_t { full = 1, ieee = 2, fast = 3 };

/// More than any machine has cores. Larger requests are cut to it, since workspace may grow with threads.
inline constexpr int most_threads = 1024;

/// Read anew on each call. Empty if it is not set.
std::string_view environment_variable(const char* name);

Backend default_backend();
Accuracy default_accuracy();

/// TILEFLY_THREADS, else the outermost level of OMP_NUM_THREADS, else the CPUs of the affinity mask.
int default_threads();

/// Among the ranks of an MPI job on this node, as its launcher says. 0 outside one.
int rank_on_node();

/// Whether TILEFLY_LOG is anything but 0.
bool log_enabled();

}  // namespace tilefly
