#include "api/plans/captured_plans.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "gpu/call.hpp"
#include "gpu/captured_graph.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

/// Graphs cannot give their workspace back when the program needs memory, so together they hold at most one
/// of so many parts of it.
constexpr std::size_t memory_parts = 16;

struct Workspace {
  /// Its order keeps the runs apart. A captured stream's id cannot be asked for, and one handle stands for
  /// each thread's default stream.
  std::pair<gpu::Stream, std::thread::id> stream;
  std::size_t bytes;
  gpu::Buffer memory;
};

struct Graph {
  explicit Graph(gpu::Stream stream) : life(stream) {}

  gpu::CapturedGraph life;
  std::set<std::shared_ptr<const void>> plans;
  std::vector<Workspace> workspaces;
};

using ByCapture = std::map<std::uint64_t, Graph>;

struct Graphs {
  [[nodiscard]] std::size_t workspace_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [id, graph] : by_capture) {
      for (const Workspace& workspace : graph.workspaces) bytes += workspace.bytes;
    }
    return bytes;
  }

  ForkSafeMutex mutex;
  ByCapture by_capture;
};

/// Calls `change` under the lock, with the graph that the stream is being captured into.
template <class Change>
void change_graph(gpu::Stream stream, const Change& change) {
  const std::uint64_t id = gpu::capture_id(stream);
  auto& graphs = immortal<Graphs>();
  std::unique_lock lock(graphs.mutex);
  const auto [entry, is_new] = graphs.by_capture.try_emplace(id, stream);
  change(entry->second);
  lock.unlock();
  if (is_new) drop_plans_of_ended_graphs();
}

}  // namespace

void keep_for_graph(gpu::Stream stream, std::shared_ptr<const void> plan) {
  change_graph(stream, [&](Graph& graph) { graph.plans.insert(std::move(plan)); });
}

std::byte* workspace_for_graph(const gpu::Device& device, gpu::Stream stream, std::size_t bytes) {
  Workspace wanted{.stream = {stream, std::this_thread::get_id()}, .bytes = bytes, .memory = nullptr};
  std::size_t held = 0;
  change_graph(stream, [&](const Graph& graph) {
    const auto found = std::ranges::find_if(graph.workspaces, [&](const Workspace& workspace) {
      return workspace.stream == wanted.stream && workspace.bytes >= bytes;
    });
    if (found != graph.workspaces.end()) wanted = *found;
    held = immortal<Graphs>().workspace_bytes();
  });
  if (wanted.memory) return wanted.memory.get();
  if (held + bytes > device.properties().memory_bytes / memory_parts || bytes > gpu::free_bytes() / 2)
    fail(Status::no_memory, "graphs hold {} bytes of workspace, and cannot have {} more", held, bytes);
  wanted.memory = gpu::allocate(device, bytes);
  change_graph(stream, [&](Graph& graph) { graph.workspaces.push_back(wanted); });
  return wanted.memory.get();
}

void run_once(Plan plan, const Run& run) {
  plan.run(run);
  if (gpu::is_capturing(run.stream))
    keep_for_graph(run.stream, std::make_shared<const Plan>(std::move(plan)));
}

bool drop_plans_of_ended_graphs() {
  ByCapture ended;  // It is destroyed outside the lock, because a release may wait for the GPU.
  auto& graphs = immortal<Graphs>();
  const std::scoped_lock lock(graphs.mutex);
  for (auto next = graphs.by_capture.begin(); next != graphs.by_capture.end();) {
    const auto entry = next++;
    if (entry->second.life.has_ended()) ended.insert(graphs.by_capture.extract(entry));
  }
  return !ended.empty();
}

}  // namespace tilefly::api
