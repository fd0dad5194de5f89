// libtilefly-cufft: each function of cuFFT that makes, changes, runs or destroys a plan. Only a run is ever
// taken.

// In CUDA 12 one of these names is an inline function otherwise.
#define CUFFT_NO_INLINE

#include "compat/cuda/cufft_plans.hpp"
#include "compat/cuda/intercept.hpp"

using namespace tilefly::compat::cuda;

namespace {

constexpr Intercepted<cufftResult> cufft{
    .vendor = Vendor::cufft, .getters = cufft_getters, .if_missing = CUFFT_NOT_SUPPORTED};

constexpr Refusal has_callback = "its plan has a callback";
constexpr Refusal has_gpus = "its plan is for several GPUs";

template <class Then>
cufftResult if_successful(cufftResult result, const Then& then) {
  if (result == CUFFT_SUCCESS) then();
  return result;
}

CufftLayout basic_layout(std::initializer_list<int> lengths, cufftType type, int batch = 1) {
  return layout_of<int>(static_cast<int>(lengths.size()), lengths.begin(), nullptr, 1, 0, nullptr, 1, 0, type,
                        batch);
}

/// Whether or not cuFFT accepts the change.
template <class PassOn>
cufftResult leave_to_cufft(const NextFunction& next, cufftHandle plan, Refusal refusal,
                           const PassOn& pass_on) {
  change_plan(next, plan, [&](CufftPlan& known) { known.refusal = refusal; });
  return pass_on();
}

template <class PassOn>
cufftResult execute(Answer answer, const PassOn& pass_on) {
  if (answer == Answer::declined) return pass_on();
  return answer == Answer::queued ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

/// The patient compiler, and the number of threads for planning. Neither changes what a plan computes.
bool is_about_planning(int property) { return property == 1 || property == 2; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter)

/// cufftPlan1d and its like, and cufftMakePlan1d and its like.
#define TILEFLY_MAKE_PLAN(name, parameters, arguments, ...)                     \
  TILEFLY_INTERCEPT(cufft, name, (cufftHandle plan, TILEFLY_UNPACK parameters), \
                    (plan, TILEFLY_UNPACK arguments),                           \
                    if_successful(pass_on(), [&] { set_layout(next, plan, __VA_ARGS__); }))
#define TILEFLY_PLAN(suffix, parameters, arguments, ...)                                       \
  TILEFLY_INTERCEPT(cufft, cufftPlan##suffix, (cufftHandle * plan, TILEFLY_UNPACK parameters), \
                    (plan, TILEFLY_UNPACK arguments), if_successful(pass_on(), [&] {           \
                      add_plan(next, *plan);                                                   \
                      set_layout(next, *plan, __VA_ARGS__);                                    \
                    }))                                                                        \
  TILEFLY_MAKE_PLAN(cufftMakePlan##suffix, (TILEFLY_UNPACK parameters, size_t* work_bytes),    \
                    (TILEFLY_UNPACK arguments, work_bytes), __VA_ARGS__)

#define TILEFLY_SIDE(Integer, side) Integer *side##_embedding, Integer side##_stride, Integer side##_distance
#define TILEFLY_IN in_embedding, in_stride, in_distance
#define TILEFLY_OUT out_embedding, out_stride, out_distance

TILEFLY_PLAN(1d, (int nx, cufftType type, int batch), (nx, type, batch), basic_layout({nx}, type, batch))
TILEFLY_PLAN(2d, (int nx, int ny, cufftType type), (nx, ny, type), basic_layout({nx, ny}, type))
TILEFLY_PLAN(3d, (int nx, int ny, int nz, cufftType type), (nx, ny, nz, type),
             basic_layout({nx, ny, nz}, type))
TILEFLY_PLAN(Many,
             (int rank, int* n, TILEFLY_SIDE(int, in), TILEFLY_SIDE(int, out), cufftType type, int batch),
             (rank, n, TILEFLY_IN, TILEFLY_OUT, type, batch),
             layout_of(rank, n, TILEFLY_IN, TILEFLY_OUT, type, batch))
TILEFLY_MAKE_PLAN(cufftMakePlanMany64,
                  (int rank, long long* n, TILEFLY_SIDE(long long, in), TILEFLY_SIDE(long long, out),
                   cufftType type, long long batch, size_t* work_bytes),
                  (rank, n, TILEFLY_IN, TILEFLY_OUT, type, batch, work_bytes),
                  layout_of(rank, n, TILEFLY_IN, TILEFLY_OUT, type, batch))
TILEFLY_MAKE_PLAN(cufftXtMakePlanMany,
                  (int rank, long long* n, TILEFLY_SIDE(long long, in), cudaDataType in_type,
                   TILEFLY_SIDE(long long, out), cudaDataType out_type, long long batch, size_t* work_bytes,
                   cudaDataType arithmetic),
                  (rank, n, TILEFLY_IN, in_type, TILEFLY_OUT, out_type, batch, work_bytes, arithmetic),
                  layout_of(rank, n, TILEFLY_IN, TILEFLY_OUT, type_of(in_type, out_type, arithmetic), batch))

TILEFLY_INTERCEPT(cufft, cufftCreate, (cufftHandle * plan), (plan),
                  if_successful(pass_on(), [&] { add_plan(next, *plan); }))

// It is forgotten first, since another thread may get the same handle at once.
TILEFLY_INTERCEPT(cufft, cufftDestroy, (cufftHandle plan), (plan), (forget_plan(next, plan), pass_on()))

#define TILEFLY_SETTER(name, Type, change)                        \
  TILEFLY_INTERCEPT(                                              \
      cufft, name, (cufftHandle plan, Type value), (plan, value), \
      if_successful(pass_on(), [&] { change_plan(next, plan, [&](CufftPlan& known) { change; }); }))

TILEFLY_SETTER(cufftSetStream, cudaStream_t, known.stream = value)
TILEFLY_SETTER(cufftSetAutoAllocation, int, known.allocates_work_area = value != 0)
TILEFLY_SETTER(cufftSetWorkArea, void*, known.work_area = value; known.has_own_work_area = false)

#define TILEFLY_LEAVE_TO_CUFFT(name, refusal, parameters, arguments)            \
  TILEFLY_INTERCEPT(cufft, name, (cufftHandle plan, TILEFLY_UNPACK parameters), \
                    (plan, TILEFLY_UNPACK arguments), leave_to_cufft(next, plan, refusal, pass_on))
#define TILEFLY_JIT_CALLBACK(name)                                                                      \
  TILEFLY_LEAVE_TO_CUFFT(                                                                               \
      name, has_callback,                                                                               \
      (const char* symbol_name, const void* code, size_t bytes, cufftXtCallbackType kind, void** data), \
      (symbol_name, code, bytes, kind, data))

TILEFLY_JIT_CALLBACK(cufftXtSetJITCallback)
TILEFLY_JIT_CALLBACK(__cufftXtSetJITCallback_12_7)
TILEFLY_LEAVE_TO_CUFFT(cufftXtSetCallback, has_callback,
                       (void** routines, cufftXtCallbackType kind, void** data), (routines, kind, data))
TILEFLY_LEAVE_TO_CUFFT(cufftXtSetCallbackSharedSize, has_callback, (cufftXtCallbackType kind, size_t bytes),
                       (kind, bytes))
TILEFLY_LEAVE_TO_CUFFT(cufftXtSetGPUs, has_gpus, (int count, int* gpus), (count, gpus))
TILEFLY_LEAVE_TO_CUFFT(cufftXtSetWorkArea, has_gpus, (void** areas), (areas))
TILEFLY_LEAVE_TO_CUFFT(cufftXtSetWorkAreaPolicy, "its plan has a policy for its work area",
                       (cufftXtWorkAreaPolicy policy, size_t* bytes), (policy, bytes))

// The headers have this from CUDA 12.4.
#if CUFFT_VERSION < 11200
using cufftProperty = int;
#endif
TILEFLY_INTERCEPT(cufft, cufftSetPlanPropertyInt64,
                  (cufftHandle plan, cufftProperty property, long long value), (plan, property, value),
                  is_about_planning(property)
                      ? pass_on()
                      : leave_to_cufft(next, plan, "its plan has a property that Tilefly does not know",
                                       pass_on))

#define TILEFLY_EXECUTE(type, In, Out)                                                 \
  TILEFLY_INTERCEPT(                                                                   \
      cufft, cufftExec##type, (cufftHandle plan, In * in, Out * out), (plan, in, out), \
      execute(offer_execution(next, plan, CUFFT_##type, in, out, usual_direction(CUFFT_##type)), pass_on))
#define TILEFLY_EXECUTE_EITHER_WAY(name, type, Value)                                        \
  TILEFLY_INTERCEPT(cufft, name, (cufftHandle plan, Value * in, Value * out, int direction), \
                    (plan, in, out, direction),                                              \
                    execute(offer_execution(next, plan, type, in, out, direction), pass_on))

TILEFLY_EXECUTE(R2C, cufftReal, cufftComplex)
TILEFLY_EXECUTE(C2R, cufftComplex, cufftReal)
TILEFLY_EXECUTE(D2Z, cufftDoubleReal, cufftDoubleComplex)
TILEFLY_EXECUTE(Z2D, cufftDoubleComplex, cufftDoubleReal)
TILEFLY_EXECUTE_EITHER_WAY(cufftExecC2C, CUFFT_C2C, cufftComplex)
TILEFLY_EXECUTE_EITHER_WAY(cufftExecZ2Z, CUFFT_Z2Z, cufftDoubleComplex)
TILEFLY_EXECUTE_EITHER_WAY(cufftXtExec, std::nullopt, void)

// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
