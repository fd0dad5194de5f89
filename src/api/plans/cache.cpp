// The key is the arguments as they were passed, so a hit skips all that a miss has already checked.
#include "api/plans/cache.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <span>
#include <string>
#include <variant>

#include "api/operations/operations.hpp"
#include "api/plans/captured_plans.hpp"
#include "api/plans/interim.hpp"
#include "api/plans/plan.hpp"
#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "base/log.hpp"
#include "base/lru_cache.hpp"
#include "gpu/call.hpp"
#include "gpu/caller.hpp"

namespace tilefly::api {
namespace {

constexpr std::size_t max_cached_bytes = std::size_t{256} << 20;

/// The one parameter that may be long.
std::span<const double> window_in(const Parameters& parameters) {
  const auto window_of = [](const auto& given) -> std::span<const double> {
    if constexpr (requires { given.window; }) return given.window;
    return {};
  };
  return std::visit(window_of, parameters);
}

/// Values of at most a byte each, as one word. Hashing and comparing cost by the word.
template <class... Values>
std::uint64_t as_word(Values... values) {
  static_assert(sizeof...(values) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  ((word = word << 8U | static_cast<std::uint8_t>(values)), ...);
  return word;
}

class Key {
 public:
  Key(const Call& call, const Options& options, const Residence& residence)
      : solver_(options.solver), parameters_(call.parameters) {
    const Target& target = residence.target;
    add(as_word(parameters_.index(), call.in_place(), options.effort, target.place, target.accuracy,
                residence.reason == PlacementReason::gpu_is_faster, options.backend),
        target.threads, target.max_workspace_bytes);
    if (target.device != nullptr) add(target.device->ordinal(), target.device->generation());
    for (std::size_t index = 0; index < call.array_count(); ++index) {
      const tilefly_array& array = call.array(index);
      add(as_word(array.dtype, array.rank, residence.on_device[index]) << 32U | array.flags);
      for (int axis = 0; axis < array.rank; ++axis)
        add(array.shape[axis], array.shape[axis] == 1 ? 0 : array.stride[axis]);
    }
    // The other parameters have too few values for one set of shapes to be worth hashing.
    for (const double value : window_in(parameters_))
      hash_ = mixed(hash_, std::bit_cast<std::int64_t>(value));
  }

  bool operator==(const Key& other) const {
    return std::ranges::equal(words(), other.words()) && solver_ == other.solver_ &&
           parameters_ == other.parameters_;
  }

  /// The cache holds the key twice, and the plan has the window too.
  [[nodiscard]] std::size_t window_bytes() const { return 3 * window_in(parameters_).size_bytes(); }

  struct Hash {
    std::size_t operator()(const Key& key) const { return key.hash_; }
  };

 private:
  static constexpr std::size_t max_words = 5 + most_problem_arrays * (1 + 2 * TILEFLY_MAX_RANK);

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
  Parameters parameters_;
};

using SharedPlan = std::shared_ptr<const tilefly_plan>;

using Clock = std::chrono::steady_clock;

/// On a GPU that stays full, looking for a better plan takes one part in this many of the time.
constexpr int stopgap_life_in_plannings = 100;

/// Of a plan that was chosen because the GPU lacked the memory for the best one.
struct Stopgap {
  std::size_t free_bytes;  ///< Once it was made. Memory may also come free unseen, as we take more ourselves.
  Clock::time_point expiry;

  [[nodiscard]] bool is_due() const { return Clock::now() > expiry || gpu::free_bytes() > free_bytes; }
};

struct KeptPlan {
  SharedPlan plan;
  std::optional<Stopgap> stopgap{};
  Interim interim{};

  [[nodiscard]] bool is_due() const { return interim.has_expired() || (stopgap && stopgap->is_due()); }
};

struct Plans : LruCache<Key, KeptPlan, Key::Hash, ForkSafeMutex> {
  Plans() : LruCache(max_cached_bytes) {}
};

void require_data(const Call& call) {
  for (std::size_t index = 0; index < call.array_count(); ++index) {
    if (!call.omitted[index] && call.array(index).data == nullptr && !is_empty(call.array(index))) {
      fail(Status::invalid, "{}.data is NULL, which only a planning call allows", roles_of(call)[index].name);
    }
  }
}

/// `earlier` has a stopgap or an interim plan, if any. That stays if no plan can be made beside it.
KeptPlan plan_to_keep(const Call& call, const Options& options, const Residence& residence,
                      KeptPlan earlier) {
  const Clock::time_point start = Clock::now();
  KeptPlan kept{.plan = std::move(earlier.plan)};
  try {
    auto [plan, interim] = make_one_call_plan(call, options, residence);
    if (const Target& target = plan->target; target.place == Place::gpu)
      plan->workspace =
          gpu::KeptWorkspace::of(*target.device, plan->root->workspace_bytes, target.max_workspace_bytes);
    kept = {.plan = std::move(plan), .interim = std::move(interim)};
  } catch (const Error& error) {
    const bool lacks_memory = error.status() == Status::no_memory && gpu::has_lacked_memory();
    if (!kept.plan || !(lacks_memory || earlier.interim.has_expired())) throw;
    log_line("{}: keeps its plan, because {}", kept.plan->root->problem, error.what());
  }
  if (gpu::has_lacked_memory()) {
    kept.stopgap = {.free_bytes = gpu::free_bytes(),
                    .expiry = start + stopgap_life_in_plannings * (Clock::now() - start)};
  }
  return kept;
}

KeptPlan find_or_make_plan(const Call& call, const Options& options, const Residence& residence) {
  auto& plans = immortal<Plans>();
  const Key key(call, options, residence);
  KeptPlan found = plans.find(key).value_or(KeptPlan{});
  const bool is_on_device = residence.target.place == Place::gpu;
  if (found.plan) {
    check_addresses(found.plan->arrays, addresses_of(call));
    // Most calls end here, before the cost of entering the context.
    if (!found.stopgap && !found.interim.has_expired() &&
        !(is_on_device && gpu::may_be_captured(options.stream)))
      return found;
  }
  std::optional<gpu::DeviceScope> scope;
  if (residence.target.device != nullptr) scope.emplace(*residence.target.device);
  const bool is_captured = is_on_device && gpu::is_capturing(options.stream);
  if (found.plan) {
    if (is_captured) keep_for_graph(options.stream, found.plan);
    if (is_captured || !found.is_due()) return found;
  }
  if (is_captured) {
    problem_of(call);  // Wrong shapes would be the better explanation.
    fail(
        Status::unsupported,
        "the stream is being captured, and this call would have to plan; make it once before the capture, or "
        "make a plan and capture tilefly_run");
  }
  if (scope) drop_plans_of_ended_graphs();
  KeptPlan made = plan_to_keep(call, options, residence, std::move(found));
  // A call on the CPU may evict a GPU's plan too, and must not enter its context for that.
  gpu::CallState on_cpu;
  const gpu::JoinedCall evicting(scope ? gpu::current_call() : &on_cpu);
  plans.insert(key, made, kept_bytes(*made.plan->root, bytes_per_step) + key.window_bytes());
  return made;
}

}  // namespace

void plan_and_execute(const Call& call, const Options& options) {
  check_arrays(call);
  if (has_flag(call.inputs.back(), TILEFLY_FIXED)) {
    fail(Status::invalid, "filter has TILEFLY_FIXED, which is only for planning; clear it, or make a plan");
  }
  if (is_empty(call.output)) {
    problem_of(call);  // Only its checks are left to do.
    return;
  }
  require_data(call);
  Residence residence = locate(call, options, 1);
  residence.target.is_one_call = true;
  if (call.is<ProductParameters>()) residence.target.negligible_seconds = least_saving_to_compile_a_product;
  std::array addresses = addresses_of(call);
  const KeptPlan kept = find_or_make_plan(call, options, residence);
  try {
    execute(*kept.plan, addresses, options.stream);
  } catch (const WorkspaceError&) {
    if (!kept.interim.payback) throw;
    // cuFFT may need a copy of the array where our kernel needs nothing.
    kept.interim.payback->settle();
    execute(*find_or_make_plan(call, options, residence).plan, addresses, options.stream);
  }
  if (kept.interim.payback) kept.interim.payback->add(kept.interim.saving);
}

void clear_plan_cache() {
  immortal<Plans>().clear();
  drop_plans_of_ended_graphs();
}

}  // namespace tilefly::api
