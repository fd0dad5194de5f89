// The uses of the library whose calls the tests make fail: one of each kind of plan, as small as can be.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "faults/use.hpp"

namespace tilefly::test {

struct Job {
  std::string name;
  bool uses_gpu = false;
  int threads = 1;
  /// How many callers tell two allocations apart. The quick tier fails only the first from each place.
  int frames = 3;
  /// Checks its own results, and says what was wrong, if anything.
  std::function<std::string(const Caller&)> run;
};

inline void PrintTo(const Job& job, std::ostream* stream) { *stream << job.name; }

/// `problem` says where its arrays are. It has one thread unless it asks for more.
Job job_for(const std::string& problem, Form form);

/// Between them they need few kernels, since the stand-in takes seconds to compile each.
std::vector<Job> quick_jobs();
std::vector<Job> large_jobs();

Job filter_job(std::int32_t memory);
Job graph_job(const char* place, std::int32_t memory, std::int32_t backend);

/// Adds to some wisdom, and replaces part of it.
Job wisdom_job();

}  // namespace tilefly::test
