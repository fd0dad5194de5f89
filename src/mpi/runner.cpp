#include "mpi/runner.hpp"

#include <exception>
#include <map>

#include "api/private/common.hpp"
#include "api/private/mpi.hpp"

namespace tilefly::mpi {
namespace {

/// Equal for steps that can share a plan.
struct LocalProblem {
  std::vector<ArrayLayout> forms{};  ///< Two of a transform, or three of a product.
  std::uint32_t axes = 0;

  auto operator<=>(const LocalProblem&) const = default;
};

LocalProblem problem_of(const Command& step) {
  if (const auto* product = std::get_if<Product>(&step))
    return {{product->a.layout, product->b.layout, product->c.layout}};
  const auto* transform = std::get_if<Transform>(&step);
  if (transform == nullptr) return {};
  LocalProblem problem{.forms = {transform->from.layout, transform->to.layout}, .axes = transform->axes};
  if (transform->from.place == transform->to.place) problem.forms[1].flags |= TILEFLY_IN_PLACE;
  return problem;
}

tilefly_array array_of(const ArrayLayout& layout, std::int32_t memory) {
  tilefly_array array{};
  array.dtype = static_cast<std::int32_t>(layout.type);
  array.memory = memory;
  array.flags = layout.flags;
  for (const Dimension& side : layout.dimensions) {
    array.shape[array.rank] = side.length;
    array.stride[array.rank++] = side.stride;
  }
  return array;
}

tilefly_status try_to_plan(tilefly_plan** plan, const LocalProblem& problem, const LocalWork& work) {
  std::vector<tilefly_array> arrays;
  arrays.reserve(problem.forms.size());
  for (const ArrayLayout& layout : problem.forms) arrays.push_back(array_of(layout, work.memory));
  if (arrays.size() == 3) {
    return tilefly_plan_gemm(plan, nullptr, arrays.data(), &arrays[1], nullptr, &arrays[2], &work.options);
  }
  // Each stage scales for its own axes, and the factors multiply to the whole transform's.
  return (work.inverse ? tilefly_plan_ifft : tilefly_plan_fft)(plan, arrays.data(), &arrays[1], problem.axes,
                                                               work.norm, &work.options);
}

/// With at most `spare_bytes` of workspace if it can be, since taking more is better than not running.
LocalPlan plan_within(const LocalProblem& problem, const LocalWork& work, std::size_t spare_bytes) {
  LocalWork frugal = work;
  frugal.options.max_device_bytes = spare_bytes;
  tilefly_plan* plan = nullptr;
  const tilefly_status status = try_to_plan(&plan, problem, frugal);
  check(status == TILEFLY_NO_MEMORY ? try_to_plan(&plan, problem, work) : status);
  return {plan, tilefly_plan_destroy};
}

}  // namespace

class Runner::Run {
 public:
  Run(Runner& runner, const RunArguments& arguments)
      : runner_(runner), arguments_(arguments), options_(runner.work_.options) {
    options_.stream = arguments.stream;
  }

  void all_steps() {
    const std::vector<Command>& steps = runner_.schedule_.steps;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const auto* product = std::get_if<Product>(&steps[index]);
      if (arguments_.only_scales && (product == nullptr || product->adds)) continue;
      plan_ = runner_.plan_of_step_[index];
      std::visit([this](const auto& step) { take(step); }, steps[index]);
    }
    // A fault of the GPU's shows only now, and the others are to hear of it.
    finish_queued_work();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  [[nodiscard]] std::byte* address_of(BufferOffset place) const {
    const auto index = static_cast<std::size_t>(place.buffer);
    const Buffer& buffer = runner_.schedule_.buffers[index];
    // No step writes to an input.
    void* const base = place.buffer < caller_buffers ? const_cast<void*>(arguments_.arrays[index])
                       : buffer.is_pinned            ? runner_.pinned_.get()
                                                     : runner_.workspace_.get();
    return base == nullptr ? nullptr : static_cast<std::byte*>(base) + buffer.offset + place.offset;
  }

  template <class Call>
  void locally(const Call& call) {
    if (failure_) return;
    has_queued_work_ = runner_.work_.memory == TILEFLY_MEMORY_DEVICE;
    try {
      check(call());
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  /// MPI knows nothing of streams. Even after a failure, what was queued before it may be using a buffer.
  void finish_queued_work() {
    if (!has_queued_work_) return;
    const tilefly_status status = tilefly_wait(&options_);
    locally([status] { return status; });
    has_queued_work_ = false;
  }

  void run_plan(const void* const* inputs, BufferOffset result) {
    void* const out = address_of(result);
    const std::size_t bytes = runner_.local_bytes_;
    const tilefly_launch launch{.size = sizeof launch,
                                .stream = options_.stream,
                                .workspace = bytes == 0 ? nullptr
                                                        : static_cast<std::byte*>(runner_.workspace_.get()) +
                                                              runner_.schedule_.workspace_bytes,
                                .workspace_bytes = bytes};
    locally([&] { return tilefly_run(plan_, inputs, &out, &launch); });
  }

  void take(const Transform& step) {
    const void* const in = address_of(step.from.place);
    run_plan(&in, step.to.place);
    if (step.axes != 0) runner_.collectives_.make_progress();
  }

  void take(const Product& step) {
    const std::array<const void*, 4> inputs{arguments_.alpha, address_of(step.a.place),
                                            address_of(step.b.place),
                                            step.adds ? address_of_one(step.c.layout.type) : arguments_.beta};
    run_plan(inputs.data(), step.c.place);
    runner_.collectives_.make_progress();
  }

  void take(const Transfer& step) {
    locally([&] {
      return tilefly_private_queue_copy(address_of(step.to), address_of(step.from),
                                        static_cast<std::size_t>(step.bytes), &options_);
    });
  }

  void take(const AllToAll& step) {
    finish_queued_work();
    runner_.collectives_.start(step, address_of(step.sent.place), address_of(step.received.place));
  }

  void take(const Broadcast& step) {
    finish_queued_work();
    runner_.collectives_.start(step, address_of(step.place));
  }

  void take(Wait step) { runner_.collectives_.wait(step); }

  Runner& runner_;
  const RunArguments& arguments_;
  tilefly_options options_;
  const tilefly_plan* plan_ = nullptr;  ///< Of the current step.
  /// At first, the caller's own.
  bool has_queued_work_ = runner_.work_.memory == TILEFLY_MEMORY_DEVICE;
  std::exception_ptr failure_;
};

Runner::Runner(const Team& team, Schedule schedule, std::int64_t allowance, const LocalWork& work,
               const Groups& groups, const Limits& limits)
    : schedule_(std::move(schedule)), work_(work), collectives_(team, schedule_, groups, limits) {
  const std::int64_t spare = allowance - schedule_.workspace_bytes - schedule_.pinned_bytes;
  const std::size_t most = work.most_workspace_bytes();
  const std::size_t unused = most - std::min(most - 1, static_cast<std::size_t>(schedule_.workspace_bytes));
  plan_steps(spare > 0 ? std::min(unused, static_cast<std::size_t>(spare)) : unused);
}

void Runner::allocate() {
  const std::size_t bytes = static_cast<std::size_t>(schedule_.workspace_bytes) + local_bytes_;
  if (bytes > work_.most_workspace_bytes()) {
    fail(Status::no_memory,
         "options.max_device_bytes is {}, but the plan needs {}; raise it, or use more ranks",
         work_.options.max_device_bytes, bytes);
  }
  void* memory = nullptr;
  check(tilefly_malloc(&memory, bytes, work_.memory, &work_.options));
  workspace_.reset(memory);
  if (schedule_.pinned_bytes == 0) return;
  check(tilefly_private_allocate_pinned(&pinned_, static_cast<std::size_t>(schedule_.pinned_bytes),
                                        &work_.options));
}

void Runner::plan_steps(std::size_t spare_bytes) {
  std::map<LocalProblem, const tilefly_plan*> known{{LocalProblem{}, nullptr}};
  for (const Command& step : schedule_.steps) {
    const auto [entry, is_new] = known.emplace(problem_of(step), nullptr);
    if (is_new) {
      entry->second = plans_.emplace_back(plan_within(entry->first, work_, spare_bytes)).get();
      local_bytes_ = std::max(local_bytes_, tilefly_plan_workspace_bytes(entry->second));
      kept_bytes_ += tilefly_private_kept_bytes(entry->second);
    }
    plan_of_step_.push_back(entry->second);
  }
  kept_bytes_ += schedule_.own_bytes() + plan_of_step_.capacity() * sizeof(void*);
}

void Runner::run(const RunArguments& arguments) {
  Run run(*this, arguments);
  if (work_.memory == TILEFLY_MEMORY_HOST) {
    run.all_steps();
    return;
  }
  // The steps are taken even if the GPU cannot be made current. They then fail one by one.
  bool has_run = false;
  std::exception_ptr failure;
  const auto attempt = [&] {
    has_run = true;
    try {
      run.all_steps();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const std::function<void()> work = std::cref(attempt);
  tilefly_private_on_device(&work, &work_.options);
  if (!has_run) attempt();
  if (failure) std::rethrow_exception(failure);
}

std::size_t Runner::workspace_bytes() const {
  return static_cast<std::size_t>(schedule_.workspace_bytes + schedule_.pinned_bytes) + local_bytes_;
}

}  // namespace tilefly::mpi
