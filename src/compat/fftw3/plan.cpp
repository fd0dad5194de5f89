#include "compat/fftw3/plan.hpp"

#include <cstring>

#include "api/private/common.hpp"
#include "base/error.hpp"
#include "base/host_ranges.hpp"
#include "compat/drop_ins.hpp"
#include "compat/fftw3/contest.hpp"
#include "compat/fftw3/planner_settings.hpp"
#include "compat/tally.hpp"

namespace tilefly::fftw {
namespace {

using compat::Executor;
using compat::Placement;

constexpr int host = -1;

int device_of(const void* address) {
  return address == nullptr || is_plainly_on_host(address) ? host : tilefly_private_device_of(address);
}

/// The GPU that has either array.
int device_of(const Arrays& arrays) {
  const int device = device_of(arrays.in);
  return device != host || arrays.in == arrays.out ? device : device_of(arrays.out);
}

/// With these flags FFTW's planner looks only at the arrays' addresses.
unsigned without_measuring(unsigned flags) {
  return (flags & ~(FFTW_PATIENT | FFTW_EXHAUSTIVE | FFTW_WISDOM_ONLY)) | FFTW_ESTIMATE;
}

}  // namespace

Methods::Methods(Transform transform, int threads)
    : transform_(std::move(transform)), threads_(threads), work_(host_work_of(transform_, threads)) {
  if (is_empty(transform_)) return;
  Transform simple = simplified(transform_);
  if (Direct::can_describe(simple)) direct_.emplace(simple);
  Repacked::check_size(std::move(simple));
}

Methods::~Methods() {
  delete repacked_.load();
  if (original_plan_ == nullptr) return;
  const PlannerLock lock;
  library_->destroy_plan(original_plan_);
}

bool Methods::add_original(const Original& library, const Arrays& arrays, unsigned flags) {
  library_ = &library;
  original_plan_ = library.plan(transform_, arrays, flags);
  if (original_plan_ == nullptr) return false;
  if (threads_ > 1 && original_threads(transform_.problem.precision).plan_with_nthreads == nullptr) {
    work_.cpu_threads = 1;
  }
  return true;
}

void Methods::measure(const Arrays& arrays) {
  if (!direct_ || original_plan_ == nullptr) return;
  const auto ours = [&](const Arrays& scratch) {
    return compute(scratch, compat::options_for(Executor::cpu), host).status == TILEFLY_OK;
  };
  const auto theirs = [&](const Arrays& scratch) {
    library_->execute_on(original_plan_, transform_.family(), scratch);
    return true;
  };
  beats_original_ = ours_is_faster(transform_, arrays, ours, theirs);
}

// Threads that race here each build one, and all but one throw theirs away. So a fork finds no lock held.
const Repacked& Methods::repacked() const {
  if (repacked_ == nullptr) {
    auto made = std::make_unique<const Repacked>(simplified(transform_));
    if (const Repacked* none = nullptr; repacked_.compare_exchange_strong(none, made.get())) {
      return *made.release();
    }
  }
  return *repacked_;
}

compat::Attempt Methods::compute(const Arrays& arrays, tilefly_options options, int device) const {
  if (is_empty(transform_)) return {};
  if (options.backend == TILEFLY_BACKEND_CPU) options.threads = threads_;
  if (device != host) options.device = TILEFLY_DEVICE(device);
  // A refusal touches no output. Its cause is overlap, or one array on the host and one on a GPU.
  const tilefly_status status = direct_ ? direct_->run(arrays.in, arrays.out, options) : TILEFLY_INVALID;
  const compat::Attempt attempt =
      status == TILEFLY_INVALID ? repacked().run(arrays, options) : compat::attempt_of(status);
  return attempt.status == TILEFLY_OK && device != host ? compat::Attempt{.status = tilefly_wait(&options)}
                                                        : attempt;
}

Placement Methods::execute(const char* routine, const Arrays& arrays, int device) const {
  const Executor fallback = original_plan_ != nullptr ? Executor::passed_on : Executor::cpu;
  Placement placement = device == host
                            ? compat::place_call(work_, fallback)
                            : Placement{.executor = Executor::gpu, .reason = PlacementReason::device_arrays};
  if (beats_original_ && placement.executor == Executor::passed_on)
    placement = {.executor = Executor::cpu, .reason = PlacementReason::measured_faster};
  return compat::carry_out(
      routine, placement, fallback,
      [&](const tilefly_options& options) { return compute(arrays, options, device); },
      [&] { library_->execute_on(original_plan_, transform_.family(), arrays); });
}

Plan::Plan(const Request& request)
    : arrays_(request.arrays),
      device_(device_of(arrays_)),
      methods_(transform_of(request, arrays_.in == arrays_.out), planner_threads(request.precision)) {
  if (arrays_.in == nullptr && arrays_.out == nullptr) {
    methods_apart_ =
        std::make_unique<Methods>(transform_of(request, false), planner_threads(request.precision));
  }
  if ((!compat::is_forced() || compat::is_left_out("fftw")) && device_ == host) add_original(request);
}

// Through a volatile, since the compiler may drop a plain store to an object that is ending.
Plan::~Plan() { static_cast<volatile std::uint64_t&>(mark_) = 0; }

void Plan::add_original(const Request& request) {
  const Original* const library = original(request.precision);
  const bool lacks_arrays = arrays_.in == nullptr || arrays_.out == nullptr;
  // FFTW's plan depends on the distance between the two parts, which NULL does not tell.
  if (library == nullptr || (lacks_arrays && request.family.is_split)) return;

  const bool needs_wisdom = (request.flags & FFTW_WISDOM_ONLY) != 0;
  const unsigned flags = lacks_arrays && !needs_wisdom ? without_measuring(request.flags) : request.flags;
  if (!methods_.add_original(*library, arrays_, flags) && needs_wisdom) {
    fail(Status::unsupported, "FFTW has no wisdom for {}", text_of(methods_.transform()));
  }
  if ((flags & (FFTW_ESTIMATE | FFTW_WISDOM_ONLY)) == 0 && !compat::is_left_out("fftw"))
    methods_.measure(arrays_);
  if (methods_apart_) {
    alignas(64) static std::byte elsewhere;
    methods_apart_->add_original(*library, {.out = &elsewhere}, without_measuring(flags));
  }
}

const Plan* Plan::behind(const void* handle) {
  std::uint64_t mark = 0;
  std::memcpy(&mark, handle, sizeof mark);
  return mark == our_mark ? static_cast<const Plan*>(handle) : nullptr;
}

void Plan::execute(const char* routine, const Arrays& arrays) const {
  const Methods& methods = methods_apart_ && arrays.in != arrays.out ? *methods_apart_ : methods_;
  // Equal addresses would not do: the plan's arrays may have been freed, and device memory put there.
  const int device = &arrays == &arrays_ ? device_ : device_of(arrays);
  compat::tally(
      routine, device == host ? methods.work() : HostWork{}, [&] { return shape_of(methods.transform()); },
      [&] { return methods.execute(routine, arrays, device); });
}

}  // namespace tilefly::fftw
