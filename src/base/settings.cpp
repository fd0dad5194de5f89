#include "base/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "base/cpus.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace tilefly {
namespace {

/// The enumerator that the variable names. `words` are in the order of their values, the default first.
template <class Enum>
Enum choice_from(const char* name, const std::array<std::string_view, 3>& words) {
  const std::string_view value = environment_variable(name);
  const auto* const word = value.empty() ? words.begin() : std::ranges::find(words, value);
  if (word == words.end()) {
    fail(Status::invalid, "{} is \"{}\"; set it to {}, {} or {}", name, value, words[0], words[1], words[2]);
  }
  return static_cast<Enum>(word - words.begin() + 1);
}

int threads_from_environment() {
  if (const std::string_view ours = environment_variable("TILEFLY_THREADS"); !ours.empty() && ours != "0") {
    if (const int count = parsed<int>(ours).value_or(0); count > 0) return count;
    fail(Status::invalid, "TILEFLY_THREADS is \"{}\"; set it to a positive whole number", ours);
  }
  // OpenMP's variable is not ours to complain about.
  const std::string_view levels = environment_variable("OMP_NUM_THREADS");
  const int outermost = parsed<int>(levels.substr(0, levels.find(','))).value_or(0);
  return outermost > 0 ? outermost : usable_cpus();
}

}  // namespace

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one.
  return value != nullptr ? value : "";
}

Backend default_backend() {
  static const auto backend = choice_from<Backend>("TILEFLY_BACKEND", {"auto", "cpu", "gpu"});
  return backend;
}

Accuracy default_accuracy() {
  static const auto accuracy = choice_from<Accuracy>("TILEFLY_ACCURACY", {"full", "ieee", "fast"});
  return accuracy;
}

int default_threads() {
  static const int threads = std::clamp(threads_from_environment(), 1, most_threads);
  return threads;
}

int rank_on_node() {
  static const int rank = [] {
    // Slurm's is last, since mpirun's ranks on a node all inherit it from one daemon.
    for (const char* const name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                   "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
      if (const int given = parsed<int>(environment_variable(name)).value_or(-1); given >= 0) return given;
    }
    return 0;
  }();
  return rank;
}

bool log_enabled() {
  static const bool enabled =
      !environment_variable("TILEFLY_LOG").empty() && environment_variable("TILEFLY_LOG") != "0";
  return enabled;
}

}  // namespace tilefly
