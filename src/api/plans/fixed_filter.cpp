#include "api/plans/fixed_filter.hpp"

#include "api/plans/cache.hpp"
#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

/// Copies each stored value once, and waits for it.
Memory copy_to(const gpu::Device* device, tilefly_array from, const Options& options) {
  for (std::size_t axis = 0; axis < shape_of(from).size(); ++axis) {
    if (from.stride[axis] == 0) from.shape[axis] = 1;
  }
  from.flags = 0;
  tilefly_array to = packed_view(from);
  Memory copy = allocate_on(device, extent_of(layout_of(to)).bytes());
  to.data = copy.get();
  to.memory = TILEFLY_MEMORY_DETECT;
  tilefly_options plain{};
  plain.threads = options.threads;
  const gpu::ArraysOnStream arrays(nullptr);
  plan_and_execute(call_of(CopyParameters{}, {&from}, &to), read_options(&plain));
  if (device != nullptr) {
    const gpu::DeviceScope scope(*device);
    gpu::synchronize(nullptr);
  }
  return copy;
}

/// What runs of `root` take in the filter's place, complete on return. `filter` is the problem's element 0.
Memory prepare_filter(const Plan& root, const Target& target, const void* filter) {
  if (!root.preparation) fail(Status::internal, "{} cannot prepare a fixed filter", root.solver);
  Memory prepared = allocate_on(target.device, root.prepared_bytes);
  const Memory workspace = allocate_on(target.device, root.preparation->workspace_bytes);
  run_and_wait(target.device, [&](gpu::Stream stream) {
    root.preparation->run(Run{.workspace = workspace.get(), .stream = stream}.on({filter, prepared.get()}));
  });
  return prepared;
}

/// In bytes from the caller's filter to the problem's, which in a correlation starts at the last tap.
std::int64_t filter_shift(const Call& call, const ConvolutionProblem& problem) {
  if (!call.as<ConvolutionParameters>().correlates) return 0;
  std::int64_t elements = 0;
  for (const FilterAxis& axis : problem.axes) elements -= (axis.taps - 1) * axis.filter_stride;
  return in_bytes(elements, problem.filter_type);
}

}  // namespace

Memory allocate_on(const gpu::Device* device, std::size_t bytes) {
  if (device == nullptr) return allocate_host(bytes);
  const gpu::DeviceScope scope(*device);
  return gpu::allocate(*device, bytes);
}

void run_and_wait(const gpu::Device* device, const std::function<void(gpu::Stream)>& work) {
  if (device == nullptr) {
    work(nullptr);
    return;
  }
  const gpu::DeviceScope scope(*device);
  const gpu::OwnedStream stream = gpu::create_stream(*device);
  const gpu::RunScope even_if_it_fails(*device, device->generation(), stream.get());
  work(stream.get());
  gpu::synchronize(stream.get());
}

tilefly_array packed_view(tilefly_array filter) {
  if (is_empty(filter)) return filter;
  const Layout layout = packed(layout_of(filter));
  for (std::size_t axis = 0; axis < layout.dimensions.size(); ++axis) {
    filter.stride[axis] = layout.dimensions[axis].stride;
  }
  return filter;
}

Memory packed_copy(const tilefly_array& filter, const gpu::Device* device, const Options& options) {
  if (filter.data == nullptr) {
    fail(Status::invalid, "filter.data is NULL, but a filter with TILEFLY_FIXED is read while planning");
  }
  if (gpu::awaits_memory(filter.data)) {
    fail(Status::invalid,
         "filter.data has no memory until its graph runs, but a filter with TILEFLY_FIXED is read while "
         "planning");
  }
  check_alignment("filter", filter.data, type_of(filter));
  const std::optional<int> ordinal = location_of("filter", filter).ordinal;
  if (device == nullptr || ordinal == device->ordinal()) return copy_to(device, filter, options);

  // A table's upload neither waits for the program's streams nor disturbs a capture.
  const Memory on_host = copy_to(nullptr, filter, options);
  const gpu::DeviceScope scope(*device);
  return gpu::upload_table(*device, {on_host.get(), extent_of(layout_of(packed_view(filter))).bytes()});
}

RootMaker binding_filter(RootMaker make_root, const Call& call, const ConvolutionProblem& problem,
                         const Target& target, const Options& options) {
  const gpu::Device* const holder = target.place == Place::gpu ? target.device : nullptr;
  return [make_root = std::move(make_root), shift = filter_shift(call, problem),
          fixed = problem.fixed_filter ? packed_copy(call.inputs[filter_index], holder, options) : nullptr](
             const Target& where, const Options& how) {
    Decision decision = make_root(where, how);
    const PlanPointer root = decision.plan;
    Plan bound = *root;
    bound.run = [root, shift, prepared = fixed ? prepare_filter(*root, where, fixed.get() + shift) : nullptr](
                    const Run& run) {
      const auto* const given = static_cast<const std::byte*>(run.input(filter_index));
      root->run(run.on({run.input(), root->preparation ? prepared.get() : given + shift, run.output()}));
    };
    decision.plan = std::make_shared<const Plan>(std::move(bound));
    return decision;
  };
}

}  // namespace tilefly::api
