// The private function that lends the benchmark its multiply kernel.
#include "api/boundary/guard.hpp"
#include "api/private/common.hpp"
#include "base/checked.hpp"
#include "base/dtype.hpp"
#include "base/format.hpp"
#include "gpu/kernel.hpp"
#include "kernels/rival/arguments.cuh"

using namespace tilefly;

namespace {

/// At most a megabyte of factors: far less than any L2 cache, and far more than a row of DRAM.
constexpr std::int64_t longest_span = std::int64_t{1} << 16;

}  // namespace

tilefly_status tilefly_private_spectrum_product(std::int32_t dtype, std::int64_t bins, std::int64_t members,
                                                SpectrumProduct* product) {
  namespace rival = kernels::rival;
  const char* const name = __func__;
  return api::guarded(name, [&] {
    const int packet = dtype == TILEFLY_C64 && bins % 2 == 0 ? 2 : 1;
    const std::int64_t length = bins / packet;
    const std::int64_t spans = divide_up(length, longest_span);
    const std::int64_t span = spans == 1 ? length : round_up(divide_up(length, spans), rival::threads);
    const std::int64_t groups = divide_up(members, rival::members_per_thread);
    const gpu::Device& device = gpu::current_device();
    const gpu::DeviceScope scope(device);
    const gpu::Kernel kernel = gpu::built_in_kernel(
        device, "spectrum_product", format("multiply_{}_by_{}", name_of(static_cast<DType>(dtype)), packet),
        {.threads = rival::threads});
    *product = [=, &device](void* spectra, const void* factors) {
      return api::guarded(name, [&] {
        const gpu::DeviceScope launching(device);
        const rival::ProductArguments arguments{.spectra = spectra,
                                                .factors = factors,
                                                .length = length,
                                                .members = members,
                                                .groups = groups,
                                                .span = span};
        kernel.launch(divide_up(spans * groups * span, rival::threads), arguments, nullptr);
      });
    };
  });
}
