#include "solvers/host/transfer_queue.hpp"

#include <algorithm>
#include <utility>

#include "solvers/host/link.hpp"

namespace tilefly::staging {

TransferQueue::TransferQueue(std::int64_t tiles, std::int64_t depth, std::size_t first_output,
                             std::function<Traffic(std::int64_t)> traffic_of)
    : tiles_(tiles), depth_(depth), first_output_(first_output), traffic_of_(std::move(traffic_of)) {}

TransferQueue::Progress& TransferQueue::progress_of(std::int64_t tile) {
  return in_flight_[static_cast<std::size_t>(tile - retired_)];
}

std::vector<Job> TransferQueue::upload_jobs(std::int64_t tile) {
  std::vector<Job> jobs;
  if (tile >= tiles_) return jobs;
  Progress& progress = in_flight_.emplace_back(Progress{.traffic = traffic_of_(tile)});
  for (std::size_t array = 0; array < progress.traffic.size(); ++array) {
    for (std::int64_t piece = 0; piece < progress.traffic[array].uploads; ++piece) {
      jobs.push_back({.kind = Job::Kind::upload, .tile = tile, .array = array, .piece = piece});
    }
    progress.downloads += progress.traffic[array].downloads;
  }
  progress.uploads = std::ssize(jobs);
  jobs.push_back({.kind = Job::Kind::launch, .tile = tile});
  return jobs;
}

std::vector<Job> TransferQueue::download_jobs(std::int64_t tile) {
  if (tile < 0) return {};
  std::vector<Job> jobs{{.kind = Job::Kind::await, .tile = tile}};
  const Traffic& traffic = progress_of(tile).traffic;
  for (std::size_t array = first_output_; array < traffic.size(); ++array) {
    for (std::int64_t piece = 0; piece < traffic[array].downloads; ++piece) {
      jobs.push_back({.kind = Job::Kind::download, .tile = tile, .array = array, .piece = piece});
    }
  }
  return jobs;
}

void TransferQueue::begin_round() {
  const std::vector<Job> uploads = upload_jobs(rounds_);
  const std::vector<Job> downloads = download_jobs(rounds_ - (depth_ - 1));
  ++rounds_;
  // The two alternate, to keep both directions of the link busy. A piece for every thread and the launch go
  // ahead, so that the GPU has its next tile before anyone waits for its last.
  const std::size_t lead = depth_ == 1 ? uploads.size() : most_copy_threads + 1;
  for (std::size_t step = 0; step < std::max(uploads.size(), lead + downloads.size()); ++step) {
    if (step < uploads.size()) queued_.push_back(uploads[step]);
    if (step >= lead && step - lead < downloads.size()) queued_.push_back(downloads[step - lead]);
  }
}

std::optional<Job> TransferQueue::next_in_order() {
  while (queued_.empty() && rounds_ < tiles_ + depth_ - 1) begin_round();
  if (queued_.empty()) return std::nullopt;
  const Job job = queued_.front();
  queued_.pop_front();
  return job;
}

bool TransferQueue::is_ready(const Job& job) {
  const bool has_room = job.tile < retired_ + depth_;
  switch (job.kind) {
    // Inputs must not wait for downloads, or the threads would all go up and down in step.
    case Job::Kind::upload: return job.array >= first_output_ ? has_room : job.tile < computed_ + depth_;
    case Job::Kind::launch: return has_room && launched_ == job.tile && progress_of(job.tile).uploads == 0;
    case Job::Kind::await: return launched_ > job.tile;
    case Job::Kind::download: return progress_of(job.tile).is_computed;
  }
  return false;
}

std::optional<Job> TransferQueue::take() {
  std::unique_lock lock(mutex_);
  const std::optional<Job> job = next_in_order();
  if (job) changed_.wait(lock, [&] { return is_abandoned_ || is_ready(*job); });
  return is_abandoned_ ? std::nullopt : job;
}

void TransferQueue::finish(const Job& job) {
  const std::scoped_lock lock(mutex_);
  Progress& progress = progress_of(job.tile);
  switch (job.kind) {
    case Job::Kind::upload:
      if (--progress.uploads > 0) return;
      break;
    case Job::Kind::launch: ++launched_; break;
    case Job::Kind::await:
      progress.is_computed = true;
      computed_ = std::max(computed_, job.tile + 1);
      break;
    case Job::Kind::download:
      if (--progress.downloads > 0) return;
      break;
  }
  for (; !in_flight_.empty() && in_flight_.front().is_computed && in_flight_.front().downloads == 0;
       ++retired_) {
    in_flight_.pop_front();
  }
  changed_.notify_all();
}

void TransferQueue::abandon() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  changed_.notify_all();
}

}  // namespace tilefly::staging
