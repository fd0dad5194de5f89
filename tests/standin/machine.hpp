// What the model of a GPU offers to the models of single instructions. Every kernel's compilation includes
// it, so it includes nothing.
#pragma once

#pragma GCC visibility push(default)
namespace tilefly::standin {

/// Where the running thread is.
struct Position {
  int thread;
  int threads;
  unsigned block;
  unsigned blocks;
  int cluster_rank;
  int cluster_blocks;
  char* shared;
  unsigned long shared_bytes;
};

const Position& position();

/// A line of a kernel. As a default argument, `Site site = Site::here()` is the caller's.
struct Site {
  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file;
  int line;
};

/// Prints the fault, with the kernel, block and thread, and aborts.
void report(const char* fault, Site site);

/// What a group of threads brought to a meeting. It lasts until the caller's next meeting with that group.
struct Meeting {
  const unsigned long long* values;  ///< By place in the group.
  int count;
  unsigned long long sum;
};

/// A barrier for the caller's run of `group_threads` neighbours: 32 for a warp, 128 for a warp group, or the
/// block's size. All must come from the same site.
Meeting meet(int group_threads, unsigned long long value, Site site);

/// Who can end a wait. Further blocks are started only for the sake of a wait on the grid.
enum class Scope { cluster, grid };

/// Lets other threads run until `is_ready(context)`, which is not called on this thread's fibre, and must
/// not ask for its position. If no thread can go on, that is reported as a deadlock.
void yield_until(bool (*is_ready)(const void* context), const void* context, Scope scope, Site site);

template <class Condition>
void yield_until(const Condition& is_ready, Scope scope, Site site) {
  yield_until([](const void* context) -> bool { return (*static_cast<const Condition*>(context))(); },
              &is_ready, scope, site);
}

/// Launches run one after another, but it is a fault if an early one ends and has not asked to wait.
void note_wait_for_predecessor();

void arrive_at_cluster_barrier(Site site);
void wait_at_cluster_barrier(Site site);

/// The same place in the shared memory of the cluster's block `rank`. To touch it before that block has
/// started or after it has exited is a use-after-poison for AddressSanitizer.
void* map_to_cluster_block(const void* address, int rank, Site site);

/// What TILEFLY_KERNEL exports under the kernel's name.
struct KernelEntry {
  void (*run)(const void* arguments);
  unsigned long argument_bytes;
  int max_threads;
  int least_blocks;
};

}  // namespace tilefly::standin
#pragma GCC visibility pop
