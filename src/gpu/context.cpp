#include "gpu/context.hpp"

#include <bit>
#include <utility>

#include "base/error.hpp"
#include "gpu/call_scope.hpp"
#include "gpu/caller.hpp"
#include "gpu/exit.hpp"

namespace tilefly::gpu {
namespace {

constexpr std::uint64_t no_generation = ~std::uint64_t{0};

CUresult read_attribute(void* address, CUpointer_attribute attribute, void* value) {
  return driver().cuPointerGetAttributes(1, &attribute, &value, std::bit_cast<CUdeviceptr>(address));
}

/// No other allocation of the process ever has the same. It stays 0 for an address that is in none.
CUresult read_allocation_id(void* address, unsigned long long& id) {
  return read_attribute(address, CU_POINTER_ATTRIBUTE_BUFFER_ID, &id);
}

void pop_context() {
  CUcontext popped = nullptr;
  driver().cuCtxPopCurrent(&popped);
}

void push_context(CUcontext context) { check(driver().cuCtxPushCurrent(context), "enter the GPU's context"); }

CUcontext current_context() {
  CUcontext current = nullptr;
  check(driver().cuCtxGetCurrent(&current), "find the current context");
  return current;
}

std::optional<ContextState> state_of(const Device& device) {
  if (is_forked()) fail(Status::no_gpu, "{}", start_driver().value_or(""));
  refuse_during_exit();
  return context_of(device).state();
}

ContextState living_state_of(const Device& device) {
  const std::optional<ContextState> state = state_of(device);
  if (!state)
    fail(Status::invalid, "the CUDA context on GPU {} was destroyed while in use", device.ordinal());
  return *state;
}

ContextState state_in(std::uint64_t generation, const Device& device, const char* owner) {
  const std::optional<ContextState> state = state_of(device);
  if (state && state->id == generation) return *state;
  fail(Status::invalid, "GPU {} was reset, or its context destroyed, after the {} was made; make it again",
       device.ordinal(), owner);
}

/// Outside a call, it is the program that asks for a release.
bool may_release_in(CUcontext context) {
  const CallState* const call = current_call();
  CUcontext current = nullptr;
  return call == nullptr || (call->device != nullptr && driver().cuCtxGetCurrent(&current) == CUDA_SUCCESS &&
                             current == context);
}

void release_all(const std::list<Owned>& all, QueuedWork& queued_work) {
  const CallScope call;
  for (const auto& [state, handle, release, when] : all) {
    if (is_exiting()) return;
    const bool is_alive = state.is_alive();
    if (!is_alive && when != Release::after_queued_work) continue;
    CUcontext holder = is_alive ? state.handle : state.marker_context();
    if (holder == nullptr || driver().cuCtxPushCurrent(holder) != CUDA_SUCCESS) continue;
    const OutsideCapture outside;
    if (is_alive && when != Release::at_once) queued_work.wait(state.id);
    release(handle);
    pop_context();
  }
}

}  // namespace

bool ContextState::is_alive() const {
  unsigned long long found = 0;
  if (marker != nullptr && (read_allocation_id(marker, found) != CUDA_SUCCESS || found != marker_id))
    return false;
  return handle != nullptr && driver().cuCtxGetId(handle, &found) == CUDA_SUCCESS && found == id;
}

CUcontext ContextState::marker_context() const {
  unsigned long long found = 0;
  if (marker == nullptr || read_allocation_id(marker, found) != CUDA_SUCCESS || found != marker_id)
    return nullptr;
  CUcontext context = nullptr;
  return read_attribute(marker, CU_POINTER_ATTRIBUTE_CONTEXT, static_cast<void*>(&context)) == CUDA_SUCCESS
             ? context
             : nullptr;
}

void Context::postpone_release(std::list<Owned>& owned) {
  const std::scoped_lock lock(postponed_mutex_);
  postponed_.splice(postponed_.end(), owned);
}

std::list<Owned> Context::take_postponed() {
  const std::scoped_lock lock(postponed_mutex_);
  return std::exchange(postponed_, {});
}

void Context::within(void (QueuedWork::*action)(std::uint64_t)) noexcept {
  const ContextState known = last_state();
  if (!known.is_alive() || driver().cuCtxPushCurrent(known.handle) != CUDA_SUCCESS) return;
  (queued_work_.*action)(known.id);
  pop_context();
}

ContextState PrimaryContext::last_state() { return {.handle = handle_, .id = id_}; }

std::optional<ContextState> PrimaryContext::state() {
  const ContextState known = last_state();
  return known.is_alive() ? known : retain();
}

bool PrimaryContext::is_active() const {
  unsigned flags = 0;
  int active = 0;
  check(driver().cuDevicePrimaryCtxGetState(device_, &flags, &active), "ask about the GPU's context");
  return active != 0;
}

ContextState PrimaryContext::retain() {
  const CallScope call;
  const std::scoped_lock lock(mutex_);
  const OutsideCapture outside;
  CUcontext handle = nullptr;
  check(driver().cuDevicePrimaryCtxRetain(&handle, device_), "open the GPU's context");
  unsigned long long id = 0;
  check(driver().cuCtxGetId(handle, &id), "identify the GPU's context");
  id_ = id;
  handle_ = handle;
  return {.handle = handle, .id = id};
}

std::optional<ContextState> ProgramContext::state() {
  const std::scoped_lock lock(mutex_);
  return state_.is_alive() ? std::optional(state_) : std::nullopt;
}

ContextState ProgramContext::last_state() {
  const std::scoped_lock lock(mutex_);
  return state_;
}

bool ProgramContext::adopt(CUcontext current, std::uint64_t id) {
  const std::scoped_lock lock(mutex_);
  if (state_.is_alive()) return false;
  const OutsideCapture outside;
  ContextState adopted{.handle = current, .id = id};
  check(driver().cuMemHostAlloc(&adopted.marker, 1, CU_MEMHOSTALLOC_PORTABLE), "mark the program's context");
  const CUresult result = read_allocation_id(adopted.marker, adopted.marker_id);
  if (result != CUDA_SUCCESS) driver().cuMemFreeHost(adopted.marker);
  check(result, "mark the program's context");
  state_ = adopted;
  id_ = id;
  return true;
}

PushedContext::PushedContext(CUcontext context) { push_context(context); }
PushedContext::~PushedContext() { pop_context(); }

std::uint64_t Device::generation() const {
  if (is_offline()) return 0;
  const std::optional<ContextState> state = is_forked() ? std::nullopt : state_of(*this);
  return state ? state->id : no_generation;
}

DeviceScope::DeviceScope(const Device& device) {
  const CallScope while_entering(&device);
  if (!device.is_offline()) {
    CUcontext wanted = living_state_of(device).handle;
    pushed_ = current_context() != wanted;
    if (pushed_) push_context(wanted);
  }
  begin_call(&device);
}

DeviceScope::~DeviceScope() {
  if (pushed_) pop_context();
  end_call();
}

void check_generation(const Device& device, std::uint64_t generation, const char* owner) {
  state_in(generation, device, owner);
}

void check_context_of(Stream stream, const Device& device, std::uint64_t generation, const char* owner) {
  const Device* const streams = device_of_stream(stream);
  // A default stream on another GPU says only that the program has not made ours current.
  if (streams == nullptr || (is_default_stream(stream) && streams->ordinal() != device.ordinal()) ||
      streams->generation() == generation) {
    return;
  }
  fail(Status::invalid,
       "the {0} was made in another CUDA context of GPU {1} than the stream's; use a stream of that context, "
       "or "
       "make the {0} in this one",
       owner, device.ordinal());
}

RunScope::RunScope(const Device& device, std::uint64_t generation, Stream stream, const char* owner)
    : device_(&device), generation_(generation), stream_(stream) {
  const CallScope while_entering(&device);
  CUcontext wanted = state_in(generation, device, owner).handle;
  pushed_ = current_context() != wanted;
  if (pushed_) {
    if (is_default_stream(stream)) check_context_of(stream, device, generation, owner);
    push_context(wanted);
  }
  begin_call(&device);
}

RunScope::~RunScope() {
  // The pool can give back only what it has seen freed.
  const CallState* const call = current_call();
  context_of(*device_).queued_work().note(generation_, handle_of(stream_),
                                          call != nullptr && call->has_borrowed);
  if (pushed_) pop_context();
  end_call();
}

std::shared_ptr<void> own(const Device& device, void* handle, const std::function<void(void*)>& release,
                          Release when) {
  std::list<Owned> owned;
  try {
    owned.push_back({.state = living_state_of(device), .handle = handle, .release = release, .when = when});
  } catch (...) {
    release(handle);
    throw;
  }
  Context& context = context_of(device);
  release_all(context.take_postponed(), context.queued_work());
  return {handle, [&context, owned = std::move(owned)](void*) mutable {
            if (is_forked() || is_exiting()) return;
            if (!may_release_in(owned.front().state.handle)) {
              context.postpone_release(owned);
              return;
            }
            owned.splice(owned.end(), context.take_postponed());
            release_all(owned, context.queued_work());
          }};
}

}  // namespace tilefly::gpu
