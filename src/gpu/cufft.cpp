#include "gpu/cufft.hpp"

#include <cufftXt.h>

#include <mutex>

#include "base/error.hpp"
#include "gpu/call_scope.hpp"
#include "gpu/context.hpp"
#include "gpu/exit.hpp"
#include "gpu/libraries.hpp"

namespace tilefly::gpu {
namespace {

struct Cufft {
  SharedLibrary library = open_library(Library::cufft);
  decltype(&cufftCreate) create = TILEFLY_FUNCTION(library, cufftCreate);
  decltype(&cufftDestroy) destroy = TILEFLY_FUNCTION(library, cufftDestroy);
  decltype(&cufftSetAutoAllocation) set_auto_allocation = TILEFLY_FUNCTION(library, cufftSetAutoAllocation);
  decltype(&cufftMakePlanMany64) make_plan = TILEFLY_FUNCTION(library, cufftMakePlanMany64);
  decltype(&cufftSetStream) set_stream = TILEFLY_FUNCTION(library, cufftSetStream);
  decltype(&cufftSetWorkArea) set_work_area = TILEFLY_FUNCTION(library, cufftSetWorkArea);
  decltype(&cufftXtExec) execute = TILEFLY_FUNCTION(library, cufftXtExec);
};

const Cufft& cufft() {
  static const Cufft functions;
  return functions;
}

void check_cufft(cufftResult result, Status status, const char* action) {
  if (result == CUFFT_SUCCESS) return;
  const std::string message = format("cuFFT cannot {}: error {}", action, static_cast<int>(result));
  // On a full GPU it also gives other reasons, such as an internal error.
  if (result == CUFFT_ALLOC_FAILED || gpu_is_full()) fail_for_lack_of_memory(message);
  throw Error(status, message);
}

cufftType type_of(const CufftShape& shape) {
  const bool wide = is_double(shape.precision);
  if (shape.kind == FftKind::real_to_complex) return wide ? CUFFT_D2Z : CUFFT_R2C;
  if (shape.kind == FftKind::complex_to_real) return wide ? CUFFT_Z2D : CUFFT_C2R;
  return wide ? CUFFT_Z2Z : CUFFT_C2C;
}

}  // namespace

/// The stream and workspace are settings of the plan, but each launch takes its own copy of them. So runs
/// exclude each other only while they are being queued.
struct CufftPlan::Handle {
  cufftHandle plan = 0;
  std::shared_ptr<void> owner;
  FftKind kind = FftKind::complex;
  std::mutex mutex;
  Stream stream = nullptr;
  std::byte* workspace = nullptr;
};

CufftPlan::CufftPlan(const Device& device, CufftShape shape) : handle_(std::make_shared<Handle>()) {
  if (device.is_offline()) return;
  const OutsideCapture outside;
  cufftHandle& plan = handle_->plan;
  check_cufft(cufft().create(&plan), Status::unsupported, "start");
  handle_->owner = own(device, nullptr, [plan](void*) { cufft().destroy(plan); }, Release::within_context);
  handle_->kind = shape.kind;
  check_cufft(cufft().set_auto_allocation(plan, 0), Status::unsupported, "leave its workspace to us");
  check_cufft(
      cufft().make_plan(plan, static_cast<int>(shape.lengths.size()), shape.lengths.data(),
                        shape.is_basic ? nullptr : shape.in.embedding.data(), shape.in.stride,
                        shape.in.distance, shape.is_basic ? nullptr : shape.out.embedding.data(),
                        shape.out.stride, shape.out.distance, type_of(shape), shape.batch, &workspace_bytes_),
      Status::unsupported, "plan this transform");
  // cuFFT sets itself up, exit handlers included, with its first plan.
  static std::once_flag first_plan;
  std::call_once(first_plan, watch_for_exit);
}

void CufftPlan::run(const void* in, void* out, bool inverse, std::byte* workspace, Stream stream) const {
  Handle& handle = *handle_;
  const std::scoped_lock lock(handle.mutex);
  if (stream != handle.stream) {
    check_cufft(cufft().set_stream(handle.plan, handle_of(stream)), Status::device_error, "use the stream");
    handle.stream = stream;
  }
  if (workspace_bytes_ > 0 && workspace != handle.workspace) {
    check_cufft(cufft().set_work_area(handle.plan, workspace), Status::device_error, "use the workspace");
    handle.workspace = workspace;
  }
  const bool backward = handle.kind == FftKind::complex ? inverse : handle.kind == FftKind::complex_to_real;
  check_cufft(
      cufft().execute(handle.plan, const_cast<void*>(in), out, backward ? CUFFT_INVERSE : CUFFT_FORWARD),
      Status::device_error, "run the transform");
}

}  // namespace tilefly::gpu
