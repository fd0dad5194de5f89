// The jobs of one staged run, handed to its threads in an order in which each waits only for earlier ones. So
// the run ends on any number of threads, and with several, uploads, kernels and downloads overlap.
//
// Round r uploads and launches tile r, and waits for and downloads tile r - (depth - 1). A tile's slot on
// the device is used again `depth` tiles later.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace tilefly::staging {

struct Job {
  enum class Kind : std::uint8_t { upload, launch, await, download };

  Kind kind = Kind::upload;
  std::int64_t tile = 0;
  std::size_t array = 0;  ///< Of an upload or a download.
  std::int64_t piece = 0;
};

/// How many pieces of an array a tile sends each way.
struct ArrayTraffic {
  std::int64_t uploads = 0;
  std::int64_t downloads = 0;
};

/// By array: the inputs, then the outputs.
using Traffic = std::vector<ArrayTraffic>;

class TransferQueue {
 public:
  TransferQueue(std::int64_t tiles, std::int64_t depth, std::size_t first_output,
                std::function<Traffic(std::int64_t tile)> traffic_of);

  /// Waits until the next job can be done. Nothing if none is left, or the run was abandoned.
  std::optional<Job> take();
  void finish(const Job& job);

  /// After a failure, so that no thread waits for a job that will never be finished.
  void abandon();

 private:
  /// What is left of a tile in flight.
  struct Progress {
    Traffic traffic;
    std::int64_t uploads = 0;
    std::int64_t downloads = 0;
    bool is_computed = false;
  };

  std::vector<Job> upload_jobs(std::int64_t tile);
  std::vector<Job> download_jobs(std::int64_t tile);
  void begin_round();
  std::optional<Job> next_in_order();
  bool is_ready(const Job& job);
  Progress& progress_of(std::int64_t tile);

  std::int64_t tiles_;
  std::int64_t depth_;
  std::size_t first_output_;
  std::function<Traffic(std::int64_t)> traffic_of_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t rounds_ = 0;
  std::deque<Job> queued_;          ///< The rest of the latest round.
  std::deque<Progress> in_flight_;  ///< From tile `retired_` on.
  std::int64_t launched_ = 0;
  std::int64_t computed_ = 0;
  std::int64_t retired_ = 0;  ///< So many tiles are computed and downloaded.
  bool is_abandoned_ = false;
};

}  // namespace tilefly::staging
