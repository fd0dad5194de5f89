#include "api/plans/captured_plans.hpp"

#include <map>
#include <set>

#include "base/fork_safe.hpp"
#include "gpu/captured_graph.hpp"

namespace tilefly::api {
namespace {

struct Graph {
  explicit Graph(gpu::Stream stream) : life(stream) {}

  gpu::CapturedGraph life;
  std::set<std::shared_ptr<const void>> plans;
};

using ByCapture = std::map<std::uint64_t, Graph>;

struct Graphs {
  ForkSafeMutex mutex;
  ByCapture by_capture;
};

}  // namespace

void keep_for_graph(gpu::Stream stream, std::shared_ptr<const void> plan) {
  const std::uint64_t id = gpu::capture_id(stream);
  auto& graphs = immortal<Graphs>();
  std::unique_lock lock(graphs.mutex);
  const auto [entry, is_new] = graphs.by_capture.try_emplace(id, stream);
  entry->second.plans.insert(std::move(plan));
  lock.unlock();
  if (is_new) drop_plans_of_ended_graphs();
}

void run_once(Plan plan, const Run& run) {
  plan.run(run);
  if (gpu::is_capturing(run.stream))
    keep_for_graph(run.stream, std::make_shared<const Plan>(std::move(plan)));
}

void drop_plans_of_ended_graphs() {
  ByCapture ended;  // It is destroyed outside the lock, because a release may wait for the GPU.
  auto& graphs = immortal<Graphs>();
  const std::scoped_lock lock(graphs.mutex);
  for (auto next = graphs.by_capture.begin(); next != graphs.by_capture.end();) {
    const auto entry = next++;
    if (entry->second.life.has_ended()) ended.insert(graphs.by_capture.extract(entry));
  }
}

}  // namespace tilefly::api
