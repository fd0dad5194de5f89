// A thread runs until it must wait, and so does a warp, which takes any missing barrier to its extreme. The
// order of threads is reversed from each block to the next, and from each launch to the next.
#include "standin/grid.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>

#include "base/fork_safe.hpp"
#include "standin/poisoned_memory.hpp"

namespace tilefly::standin {
namespace {

namespace context = boost::context;

constexpr int warp_threads = 32;

/// Enough for blocks to meet in each other's data, and few enough for their stacks to stay in the caches.
constexpr unsigned interleaved_blocks = 3;

/// Each stack takes two of the process's 65530 mappings.
constexpr unsigned max_fibres = 24576;
constexpr std::size_t stack_bytes = std::size_t{512} << 10;

/// Keeps stacks for the next fibre, since mapping one costs more than most threads do.
struct ReusedStack {
  using Stacks = std::vector<context::stack_context>;

  static context::stack_context allocate() {
    auto& stacks = immortal<Stacks>();
    if (stacks.empty()) return context::protected_fixedsize_stack(stack_bytes).allocate();
    const context::stack_context stack = stacks.back();
    stacks.pop_back();
    return stack;
  }

  static void deallocate(const context::stack_context& stack) { immortal<Stacks>().push_back(stack); }
};

struct Wait {
  bool (*is_ready)(const void*) = nullptr;
  const void* context = nullptr;
  Scope scope = Scope::cluster;
  Site site{};
};

struct Block;
struct Cluster;

struct Thread {
  Position position{};
  Block* block = nullptr;
  context::fiber fibre;      ///< Empty before the start and after the end.
  context::fiber scheduler;  ///< Where to go to wait.
  bool has_exited = false;
  Wait wait;
  long cluster_arrivals = 0;
  long cluster_waits = 0;
};

struct Group {
  long meetings = 0;
  int arrived = 0;
  Site site{};
  /// By the meeting's parity: one thread may be at the next before another has read the last.
  std::array<std::vector<unsigned long long>, 2> values;
  std::array<unsigned long long, 2> sums{};
};

struct Block {
  Cluster* cluster = nullptr;
  PoisonedMemory shared;
  std::vector<Thread> threads;
  std::map<std::pair<int, int>, Group> groups;  ///< By first thread and size.
  bool is_reversed = false;
  bool has_started = false;
  int exited = 0;
};

struct Cluster {
  std::vector<Block> blocks;
  int running = 0;  ///< Threads that have not exited. As on the hardware, the barrier waits only for these.
  int arrived = 0;
  long barriers = 0;
};

const Launch* launch = nullptr;
Thread* current = nullptr;
unsigned launches = 0;
bool must_wait_for_predecessor = false;

void end_cluster_barrier_if_full(Cluster& cluster) {
  if (cluster.arrived < cluster.running) return;
  cluster.arrived = 0;
  ++cluster.barriers;
}

void note_exit(Thread& thread) {
  Block& block = *thread.block;
  Cluster& cluster = *block.cluster;
  thread.has_exited = true;
  if (++block.exited == launch->threads) block.shared.forbid();
  --cluster.running;
  if (thread.cluster_arrivals > cluster.barriers) --cluster.arrived;
  end_cluster_barrier_if_full(cluster);
}

/// Whether the thread could run.
bool step(Thread& thread) {
  if (thread.has_exited || (thread.fibre && !thread.wait.is_ready(thread.wait.context))) return false;
  if (!thread.fibre) {
    thread.fibre = context::fiber(std::allocator_arg, ReusedStack{}, [&thread](context::fiber&& scheduler) {
      thread.scheduler = std::move(scheduler);
      launch->kernel->run(launch->arguments.data());
      return std::move(thread.scheduler);
    });
  }
  current = &thread;
  thread.fibre = std::move(thread.fibre).resume();
  if (!thread.fibre) note_exit(thread);
  return true;
}

/// Calls `step_at` on every index once. Whether any call made progress.
template <class Step>
bool sweep(std::size_t count, bool is_reversed, Step step_at) {
  bool progress = false;
  for (std::size_t turn = 0; turn < count; ++turn) progress |= step_at(is_reversed ? count - 1 - turn : turn);
  return progress;
}

template <class Step>
bool until_stalled(Step step_once) {
  bool progress = false;
  while (step_once()) progress = true;
  return progress;
}

bool step(Block& block) {
  if (!block.has_started) block.shared.allow();
  block.has_started = true;
  const std::size_t threads = block.threads.size();
  return sweep((threads + warp_threads - 1) / warp_threads, block.is_reversed, [&](std::size_t warp) {
    const std::size_t first = warp * warp_threads;
    return until_stalled([&] {
      return sweep(std::min<std::size_t>(warp_threads, threads - first), block.is_reversed,
                   [&](std::size_t lane) { return step(block.threads[first + lane]); });
    });
  });
}

void set_up(Cluster& cluster, unsigned first_block) {
  cluster.running = launch->threads * launch->cluster_blocks;
  cluster.blocks.resize(launch->cluster_blocks);
  for (int rank = 0; rank < launch->cluster_blocks; ++rank) {
    Block& block = cluster.blocks[rank];
    block.cluster = &cluster;
    block.shared = PoisonedMemory(launch->shared_bytes);
    block.shared.forbid();
    block.is_reversed = (launches + first_block + rank) % 2 != 0;
    block.threads.resize(launch->threads);
    for (int index = 0; index < launch->threads; ++index) {
      block.threads[index].block = &block;
      block.threads[index].position = {.thread = index,
                                       .threads = launch->threads,
                                       .block = first_block + rank,
                                       .blocks = launch->blocks,
                                       .cluster_rank = rank,
                                       .cluster_blocks = launch->cluster_blocks,
                                       .shared = block.shared.data(),
                                       .shared_bytes = launch->shared_bytes};
    }
  }
}

class Scheduler {
 public:
  void run() {
    for (unsigned round = launches;; ++round) {
      clusters_.remove_if([](const Cluster& cluster) { return cluster.running == 0; });
      while (resident().size() < interleaved_blocks && can_admit()) admit();
      if (clusters_.empty()) return;
      if (!run_round(round)) resolve_stall();
    }
  }

 private:
  std::vector<Block*> resident() {
    std::vector<Block*> blocks;
    for (Cluster& cluster : clusters_) {
      for (Block& block : cluster.blocks) blocks.push_back(&block);
    }
    return blocks;
  }

  [[nodiscard]] bool can_admit() const {
    const std::size_t blocks = (clusters_.size() + 1) * launch->cluster_blocks;
    return next_block_ < launch->blocks && blocks <= launch->resident_blocks &&
           blocks * launch->threads <= max_fibres;
  }

  void admit() {
    set_up(clusters_.emplace_back(), next_block_);
    next_block_ += launch->cluster_blocks;
  }

  /// One block races ahead as far as it can, and the others go from one barrier to the next in turn.
  bool run_round(unsigned round) {
    const std::vector<Block*> blocks = resident();
    const bool progress = until_stalled([&] { return step(*blocks[round % blocks.size()]); });
    return sweep(blocks.size(), launches % 2 != 0, [&](std::size_t index) { return step(*blocks[index]); }) ||
           progress;
  }

  /// A thread that waits for `scope`, or null.
  Thread* find_waiting(Scope scope) {
    for (Block* block : resident()) {
      for (Thread& thread : block->threads) {
        if (!thread.has_exited && thread.wait.scope == scope) return &thread;
      }
    }
    return nullptr;
  }

  void resolve_stall() {
    current = find_waiting(Scope::grid);
    if (current == nullptr) {
      current = find_waiting(Scope::cluster);
      report("deadlock at a barrier that some threads never reach", current->wait.site);
    }
    if (!can_admit()) report("deadlock in a wait for other blocks", current->wait.site);
    admit();
  }

  std::list<Cluster> clusters_;
  unsigned next_block_ = 0;
};

}  // namespace

void run_grid(const Launch& new_launch) {
  launch = &new_launch;
  must_wait_for_predecessor = launch->is_early;
  Scheduler().run();
  if (must_wait_for_predecessor) {
    std::fprintf(stderr, "%s was launched early, and never waited\n", launch->name.c_str());
    std::abort();
  }
  launch = nullptr;
  ++launches;
}

const Position& position() { return current->position; }

void report(const char* fault, Site site) {
  std::fprintf(stderr, "%s:%d: %s, in thread %d of block %u of %s\n", site.file, site.line, fault,
               position().thread, position().block, launch->name.c_str());
  std::abort();
}

void yield_until(bool (*is_ready)(const void*), const void* context, Scope scope, Site site) {
  Thread& thread = *current;
  thread.wait = {.is_ready = is_ready, .context = context, .scope = scope, .site = site};
  thread.scheduler = std::move(thread.scheduler).resume();
}

Meeting meet(int group_threads, unsigned long long value, Site site) {
  const int place = position().thread % group_threads;
  const int first = position().thread - place;
  const int count = std::min(group_threads, position().threads - first);
  Group& group = current->block->groups[{first, group_threads}];
  const long meeting = group.meetings;
  const std::size_t parity = meeting % 2;
  if (group.arrived == 0) {
    group.site = site;
    group.values[parity].resize(count);
    group.sums[parity] = 0;
  }
  if (site.line != group.site.line || site.file != group.site.file) report("divergent barrier", site);
  group.values[parity][place] = value;
  group.sums[parity] += value;
  if (++group.arrived == count) {
    group.arrived = 0;
    ++group.meetings;
  }
  yield_until([&] { return group.meetings > meeting; }, Scope::cluster, site);
  return {.values = group.values[parity].data(), .count = count, .sum = group.sums[parity]};
}

void note_wait_for_predecessor() { must_wait_for_predecessor = false; }

void arrive_at_cluster_barrier(Site site) {
  if (current->cluster_arrivals++ != current->cluster_waits) report("a second arrival without a wait", site);
  Cluster& cluster = *current->block->cluster;
  ++cluster.arrived;
  end_cluster_barrier_if_full(cluster);
}

void wait_at_cluster_barrier(Site site) {
  const long barrier = ++current->cluster_waits;
  if (barrier != current->cluster_arrivals) report("a wait without an arrival", site);
  const Cluster& cluster = *current->block->cluster;
  yield_until([&] { return cluster.barriers >= barrier; }, Scope::cluster, site);
}

void* map_to_cluster_block(const void* address, int rank, Site site) {
  const std::size_t offset = static_cast<const char*>(address) - position().shared;
  if (offset > position().shared_bytes) report("the address is not in this block's shared memory", site);
  if (rank < 0 || rank >= position().cluster_blocks) report("the cluster has no block of this rank", site);
  return current->block->cluster->blocks[rank].shared.data() + offset;
}

}  // namespace tilefly::standin
