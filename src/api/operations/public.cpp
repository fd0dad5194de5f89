// The public operations, each in its two forms, and what can be asked of a plan.
#include "api/boundary/guard.hpp"
#include "api/plans/plan.hpp"
#include "base/error.hpp"

namespace {

using tilefly::api::Arguments;
using tilefly::api::between;
using tilefly::api::convolution;
using tilefly::api::Routine;

tilefly_status call(const char* function, const Arguments& arguments, const tilefly_options* options) {
  return tilefly::api::guarded(function, [&] { tilefly::api::plan_and_execute(arguments, options); });
}

tilefly_status prepare(const char* function, tilefly_plan** plan, const Arguments& arguments,
                       const tilefly_options* options) {
  return tilefly::api::guarded(function, [&] {
    if (plan == nullptr)
      tilefly::fail(tilefly::Status::invalid, "plan is NULL; pass where the plan is to go");
    *plan = nullptr;
    *plan = tilefly::api::make_plan(arguments, options).release();
  });
}

Arguments fourier(Routine routine, const tilefly_array* in, const tilefly_array* out, uint32_t axes,
                  int32_t norm) {
  Arguments arguments = between(routine, in, out);
  arguments.axes = axes;
  arguments.norm = norm;
  return arguments;
}

Arguments real_to_real(Routine routine, const tilefly_array* in, const tilefly_array* out,
                       const int32_t* kinds, int32_t norm) {
  Arguments arguments = between(routine, in, out);
  arguments.kinds = kinds;
  arguments.norm = norm;
  return arguments;
}

Arguments short_time(Routine routine, const tilefly_array* in, const tilefly_array* window,
                     const tilefly_array* out, int64_t hop, int64_t length, int64_t padding,
                     int32_t spectrum = TILEFLY_SPECTRUM_COMPLEX) {
  Arguments arguments = between(routine, in, out);
  if (window != nullptr) arguments.window = *window;
  arguments.hop = hop;
  arguments.length = length;
  arguments.padding = padding;
  arguments.spectrum = spectrum;
  return arguments;
}

}  // namespace

tilefly_status tilefly_fft(const tilefly_array* in, const tilefly_array* out, uint32_t axes, int32_t norm,
                           const tilefly_options* options) {
  return call(__func__, fourier(Routine::fft, in, out, axes, norm), options);
}

tilefly_status tilefly_plan_fft(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                uint32_t axes, int32_t norm, const tilefly_options* options) {
  return prepare(__func__, plan, fourier(Routine::fft, in, out, axes, norm), options);
}

tilefly_status tilefly_ifft(const tilefly_array* in, const tilefly_array* out, uint32_t axes, int32_t norm,
                            const tilefly_options* options) {
  return call(__func__, fourier(Routine::ifft, in, out, axes, norm), options);
}

tilefly_status tilefly_plan_ifft(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                 uint32_t axes, int32_t norm, const tilefly_options* options) {
  return prepare(__func__, plan, fourier(Routine::ifft, in, out, axes, norm), options);
}

tilefly_status tilefly_r2r(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                           int32_t norm, const tilefly_options* options) {
  return call(__func__, real_to_real(Routine::r2r, in, out, kinds, norm), options);
}

tilefly_status tilefly_plan_r2r(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                const int32_t* kinds, int32_t norm, const tilefly_options* options) {
  return prepare(__func__, plan, real_to_real(Routine::r2r, in, out, kinds, norm), options);
}

tilefly_status tilefly_ir2r(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                            int32_t norm, const tilefly_options* options) {
  return call(__func__, real_to_real(Routine::ir2r, in, out, kinds, norm), options);
}

tilefly_status tilefly_plan_ir2r(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                 const int32_t* kinds, int32_t norm, const tilefly_options* options) {
  return prepare(__func__, plan, real_to_real(Routine::ir2r, in, out, kinds, norm), options);
}

tilefly_status tilefly_gemm(const tilefly_array* alpha, const tilefly_array* a, const tilefly_array* b,
                            const tilefly_array* beta, const tilefly_array* c,
                            const tilefly_options* options) {
  return call(__func__, {.routine = Routine::gemm, .arrays = {alpha, a, b, beta, c}}, options);
}

tilefly_status tilefly_plan_gemm(tilefly_plan** plan, const tilefly_array* alpha, const tilefly_array* a,
                                 const tilefly_array* b, const tilefly_array* beta, const tilefly_array* c,
                                 const tilefly_options* options) {
  return prepare(__func__, plan, {.routine = Routine::gemm, .arrays = {alpha, a, b, beta, c}}, options);
}

tilefly_status tilefly_matmul(const tilefly_array* a, const tilefly_array* b, const tilefly_array* c,
                              const tilefly_options* options) {
  return call(__func__, {.routine = Routine::gemm, .arrays = {nullptr, a, b, nullptr, c}}, options);
}

tilefly_status tilefly_convolve(const tilefly_array* signal, const tilefly_array* filter,
                                const tilefly_array* out, uint32_t axes, int32_t mode,
                                const tilefly_options* options) {
  return call(__func__, convolution(Routine::convolve, signal, filter, out, axes, mode), options);
}

tilefly_status tilefly_plan_convolve(tilefly_plan** plan, const tilefly_array* signal,
                                     const tilefly_array* filter, const tilefly_array* out, uint32_t axes,
                                     int32_t mode, const tilefly_options* options) {
  return prepare(__func__, plan, convolution(Routine::convolve, signal, filter, out, axes, mode), options);
}

tilefly_status tilefly_correlate(const tilefly_array* signal, const tilefly_array* filter,
                                 const tilefly_array* out, uint32_t axes, int32_t mode,
                                 const tilefly_options* options) {
  return call(__func__, convolution(Routine::correlate, signal, filter, out, axes, mode), options);
}

tilefly_status tilefly_plan_correlate(tilefly_plan** plan, const tilefly_array* signal,
                                      const tilefly_array* filter, const tilefly_array* out, uint32_t axes,
                                      int32_t mode, const tilefly_options* options) {
  return prepare(__func__, plan, convolution(Routine::correlate, signal, filter, out, axes, mode), options);
}

tilefly_status tilefly_stft(const tilefly_array* signal, const tilefly_array* window,
                            const tilefly_array* spectra, int64_t hop, int64_t length, int64_t padding,
                            int32_t spectrum, const tilefly_options* options) {
  return call(__func__, short_time(Routine::stft, signal, window, spectra, hop, length, padding, spectrum),
              options);
}

tilefly_status tilefly_plan_stft(tilefly_plan** plan, const tilefly_array* signal,
                                 const tilefly_array* window, const tilefly_array* spectra, int64_t hop,
                                 int64_t length, int64_t padding, int32_t spectrum,
                                 const tilefly_options* options) {
  return prepare(__func__, plan,
                 short_time(Routine::stft, signal, window, spectra, hop, length, padding, spectrum), options);
}

tilefly_status tilefly_istft(const tilefly_array* spectra, const tilefly_array* window,
                             const tilefly_array* signal, int64_t hop, int64_t length, int64_t padding,
                             const tilefly_options* options) {
  return call(__func__, short_time(Routine::istft, spectra, window, signal, hop, length, padding), options);
}

tilefly_status tilefly_plan_istft(tilefly_plan** plan, const tilefly_array* spectra,
                                  const tilefly_array* window, const tilefly_array* signal, int64_t hop,
                                  int64_t length, int64_t padding, const tilefly_options* options) {
  return prepare(__func__, plan, short_time(Routine::istft, spectra, window, signal, hop, length, padding),
                 options);
}

tilefly_status tilefly_copy(const tilefly_array* from, const tilefly_array* to,
                            const tilefly_options* options) {
  return call(__func__, between(Routine::copy, from, to), options);
}

size_t tilefly_plan_workspace_bytes(const tilefly_plan* plan) {
  return plan != nullptr && plan->root && !plan->may_fall_back ? plan->root->workspace_bytes : 0;
}

const char* tilefly_plan_describe(const tilefly_plan* plan) {
  return plan != nullptr ? plan->description.c_str() : "";
}

void tilefly_plan_destroy(tilefly_plan* plan) { delete plan; }
