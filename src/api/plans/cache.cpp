// The one-call forms, which keep their plans out of sight. The key is the arguments as they were passed, so a
// hit skips all that a miss has already checked.
#include <algorithm>
#include <bit>
#include <chrono>
#include <string_view>

#include "api/operations/operations.hpp"
#include "api/operations/window.hpp"
#include "api/plans/captured_plans.hpp"
#include "api/plans/plan.hpp"
#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "base/lru_cache.hpp"
#include "gpu/call.hpp"
#include "gpu/caller.hpp"

namespace tilefly::api {
namespace {

constexpr std::size_t max_cached_bytes = std::size_t{256} << 20;

/// What a step is charged besides its tables, for the code and the vendor's state that it keeps alive.
constexpr std::size_t bytes_per_step = std::size_t{64} << 10;

class Key {
 public:
  Key(const Arguments& arguments, const Options& options, const Residence& residence)
      : solver_(options.solver) {
    const Target& target = residence.target;
    add(arguments.routine, arguments.axes, arguments.norm, arguments.in_place(), options.effort);
    add(target.place, target.accuracy, target.threads, target.max_workspace_bytes,
        residence.reason == PlacementReason::gpu_is_faster, options.backend == Backend::cpu);
    if (target.device != nullptr) add(target.device->ordinal(), target.device->generation());
    if (is_convolution(arguments.routine)) add(arguments.mode);
    if (is_short_time(arguments.routine)) {
      add(arguments.hop, arguments.length, arguments.padding, arguments.spectrum);
      window_ = window_values(arguments);
      for (const double value : window_) hash_ = mixed(hash_, std::bit_cast<std::int64_t>(value));
    }
    for (std::size_t slot = 0; slot < slot_count; ++slot) {
      const tilefly_array* array = arguments.arrays[slot];
      if (array == nullptr) continue;
      add(slot, array->dtype, array->rank, array->flags, residence.on_device[slot]);
      for (std::size_t axis = 0; axis < shape_of(*array).size(); ++axis) {
        add(array->shape[axis], array->shape[axis] == 1 ? 0 : array->stride[axis]);
        if (slot == out_slot && arguments.kinds != nullptr) add(arguments.kinds[axis]);
      }
    }
  }

  bool operator==(const Key& other) const {
    return std::ranges::equal(words(), other.words()) && solver_ == other.solver_ && window_ == other.window_;
  }

  /// The cache holds the key twice, and the plan has the window too.
  [[nodiscard]] std::size_t window_bytes() const { return 3 * window_.size() * sizeof(double); }

  struct Hash {
    std::size_t operator()(const Key& key) const { return key.hash_; }
  };

 private:
  static constexpr std::size_t max_words = 18 + slot_count * (5 + 2 * TILEFLY_MAX_RANK) + TILEFLY_MAX_RANK;

  template <class... Values>
  void add(Values... values) {
    // A store to words_ could change the members, for all that the compiler knows.
    std::size_t count = count_;
    std::size_t hash = hash_;
    ((hash = mixed(hash, words_[count++] = static_cast<std::int64_t>(values))), ...);
    count_ = count;
    hash_ = hash;
  }

  [[nodiscard]] std::span<const std::int64_t> words() const { return {words_.data(), count_}; }

  std::array<std::int64_t, max_words> words_{};
  std::size_t count_ = 0;
  std::size_t hash_ = 0;
  std::string solver_;
  std::vector<double> window_;
};

using SharedPlan = std::shared_ptr<const tilefly_plan>;

using Clock = std::chrono::steady_clock;

/// On a GPU that stays full, looking for a better plan takes one part in this many of the time.
constexpr int makeshift_life_in_plannings = 100;

/// What made do while the GPU lacked the memory for the best plan.
struct Makeshift {
  std::size_t free_bytes;  ///< Once it was made. Memory may also come free unseen, as we take more ourselves.
  Clock::time_point expiry;

  [[nodiscard]] bool is_due() const { return Clock::now() > expiry || gpu::free_bytes() > free_bytes; }
};

struct KeptPlan {
  SharedPlan plan;
  std::optional<Makeshift> makeshift{};
};

struct Plans : LruCache<Key, KeptPlan, Key::Hash, ForkSafeMutex> {
  Plans() : LruCache(max_cached_bytes) {}
};

std::size_t bytes_of(const Plan& plan) {
  std::size_t bytes = bytes_per_step + plan.table_bytes;
  for (const PlanPointer& child : plan.children) bytes += bytes_of(*child);
  return bytes;
}

void require_data(const Arguments& arguments) {
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    const tilefly_array* array = arguments.arrays[slot];
    if (array != nullptr && array->data == nullptr && !is_empty(*array)) {
      fail(Status::invalid, "{}.data is NULL, which only a planning call allows",
           name_of(arguments.routine, slot));
    }
  }
}

/// `earlier` is a makeshift, if there is one, and stays if no plan can be made beside it.
KeptPlan plan_to_keep(const Arguments& arguments, const Options& options, const Residence& residence,
                      SharedPlan earlier) {
  const Clock::time_point start = Clock::now();
  KeptPlan kept{.plan = std::move(earlier)};
  try {
    kept.plan = make_plan(arguments, options, residence);
  } catch (const Error& error) {
    if (!kept.plan || error.status() != Status::no_memory || !gpu::has_lacked_memory()) throw;
  }
  if (gpu::has_lacked_memory()) {
    kept.makeshift = {.free_bytes = gpu::free_bytes(),
                      .expiry = start + makeshift_life_in_plannings * (Clock::now() - start)};
  }
  return kept;
}

SharedPlan find_or_make_plan(const Arguments& arguments, const Options& options, const Residence& residence) {
  auto& plans = immortal<Plans>();
  const Key key(arguments, options, residence);
  KeptPlan found = plans.find(key).value_or(KeptPlan{});
  const bool is_on_device = residence.target.place == Place::gpu;
  if (found.plan) {
    check_addresses(*found.plan, addresses_of(arguments));
    // Most calls end here, before the cost of entering the context.
    if (!found.makeshift && !(is_on_device && gpu::may_be_captured(options.stream)))
      return std::move(found.plan);
  }
  std::optional<gpu::DeviceScope> scope;
  if (residence.target.device != nullptr) scope.emplace(*residence.target.device);
  const bool is_captured = is_on_device && gpu::is_capturing(options.stream);
  if (found.plan) {
    if (is_captured) keep_for_graph(options.stream, found.plan);
    if (is_captured || !found.makeshift || !found.makeshift->is_due()) return std::move(found.plan);
  }
  if (is_captured) {
    problem_of(arguments);  // Wrong shapes would be the better explanation.
    fail(
        Status::unsupported,
        "the stream is being captured, and this call would have to plan; make it once before the capture, or "
        "make a plan and capture tilefly_run");
  }
  if (scope) drop_plans_of_ended_graphs();
  const KeptPlan made = plan_to_keep(arguments, options, residence, std::move(found.plan));
  // A call on the CPU may evict a GPU's plan too, and must not enter its context for that.
  gpu::Call on_cpu;
  const gpu::JoinedCall evicting(scope ? gpu::current_call() : &on_cpu);
  plans.insert(key, made, bytes_of(*made.plan->root) + key.window_bytes());
  return made.plan;
}

}  // namespace

void plan_and_execute(const Arguments& arguments, const tilefly_options* options) {
  const Options checked = read_options(options);
  const gpu::ArraysOnStream arrays(checked.stream);
  check_arrays(arguments);
  if (arguments.has_fixed_filter()) {
    fail(Status::invalid, "filter has TILEFLY_FIXED, which is only for planning; clear it, or make a plan");
  }
  if (is_empty(arguments.output())) {
    problem_of(arguments);  // Only its checks are left to do.
    return;
  }
  require_data(arguments);
  const Residence residence = locate(arguments, checked, 1);
  execute(*find_or_make_plan(arguments, checked, residence), addresses_of(arguments),
          {.size = 0, .stream = checked.stream, .workspace = nullptr, .workspace_bytes = 0});
}

void clear_plan_cache() {
  immortal<Plans>().clear();
  drop_plans_of_ended_graphs();
}

}  // namespace tilefly::api
