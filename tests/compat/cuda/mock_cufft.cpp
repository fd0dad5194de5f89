// A cuFFT for the stand-in, whose device memory the host can read. It computes the defining sums at once.
#include <cufftXt.h>

#include <complex>
#include <map>
#include <numbers>
#include <vector>

namespace {

using Value = std::complex<double>;

/// So much that a small plan of Tilefly's fits.
constexpr std::size_t work_bytes = 1 << 20;

struct Side {
  std::vector<long long> embedding;
  long long stride;
  long long distance;
};

struct Plan {
  std::vector<long long> lengths{};
  Side in{};
  Side out{};
  cufftType type = CUFFT_C2C;
  long long batch = 1;
  bool has_work_area = true;
};

std::map<cufftHandle, Plan> plans;

/// The lowest free handle, so that handles are reused.
cufftResult create(cufftHandle* handle) {
  for (*handle = 1; plans.contains(*handle);) ++*handle;
  plans[*handle] = {};
  return CUFFT_SUCCESS;
}

template <class Integer>
cufftResult make(cufftHandle handle, int rank, const Integer* n, const Integer* in, Integer in_stride,
                 Integer in_distance, const Integer* out, Integer out_stride, Integer out_distance,
                 cufftType type, Integer batch, size_t* bytes = nullptr) {
  if (!plans.contains(handle)) return CUFFT_INVALID_PLAN;
  if (rank < 1 || rank > 3 || batch < 1) return CUFFT_INVALID_SIZE;
  const auto list = [&](const Integer* values) {
    return std::vector<long long>(values, values + (values ? rank : 0));
  };
  plans[handle] = {list(n), {list(in), in_stride, in_distance}, {list(out), out_stride, out_distance}, type,
                   batch,   plans[handle].has_work_area};
  return bytes != nullptr ? cufftGetSize(handle, bytes) : CUFFT_SUCCESS;
}

cufftResult make_basic(cufftHandle handle, std::vector<int> n, cufftType type, int batch,
                       size_t* bytes = nullptr) {
  return make<int>(handle, static_cast<int>(n.size()), n.data(), nullptr, 0, 0, nullptr, 0, 0, type, batch,
                   bytes);
}

/// One array of one execution.
template <class Real>
struct Array {
  Array(const Plan& plan, Side given, void* address, bool holds_reals, bool is_halved, bool in_place)
      : side(std::move(given)), data(static_cast<Real*>(address)), is_real(holds_reals) {
    const long long half = plan.lengths.back() / 2 + 1;
    row = is_halved ? half : plan.lengths.back();
    if (!side.embedding.empty()) return;
    side = {.embedding = plan.lengths, .stride = 1, .distance = 1};
    side.embedding.back() = is_real && in_place ? 2 * half : row;
    for (const long long room : side.embedding) side.distance *= room;
  }

  [[nodiscard]] Real* at(long long member, const std::vector<long long>& index) const {
    long long offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      offset = offset * side.embedding[axis] + index[axis];
    return data + (member * side.distance + offset * side.stride) * (is_real ? 1 : 2);
  }

  Side side;
  Real* data;
  bool is_real;
  long long row = 0;
};

std::vector<std::vector<long long>> all_indices(const std::vector<long long>& lengths) {
  std::vector<std::vector<long long>> indices{{}};
  for (const long long length : lengths) {
    std::vector<std::vector<long long>> longer;
    for (const auto& index : indices) {
      for (long long next = 0; next < length; ++next) longer.emplace_back(index).push_back(next);
    }
    indices = longer;
  }
  return indices;
}

template <class Real>
Value read(const Plan& plan, const Array<Real>& in, long long member, std::vector<long long> index) {
  const bool is_mirrored = index.back() >= in.row;
  for (std::size_t axis = 0; is_mirrored && axis < index.size(); ++axis)
    index[axis] = (plan.lengths[axis] - index[axis]) % plan.lengths[axis];
  const Real* const place = in.at(member, index);
  return {place[0], in.is_real ? 0 : is_mirrored ? -place[1] : place[1]};
}

template <class Real>
void transform(const Plan& plan, void* from, void* to, bool from_real, bool to_real, int sign) {
  const Array<Real> in(plan, plan.in, from, from_real, to_real, from == to);
  const Array<Real> out(plan, plan.out, to, to_real, from_real, from == to);
  const auto indices = all_indices(plan.lengths);
  std::vector<std::pair<Real*, Value>> results;
  for (long long member = 0; member < plan.batch; ++member) {
    for (const auto& bin : indices) {
      if (bin.back() >= out.row) continue;
      Value sum;
      for (const auto& index : indices) {
        double turns = 0;
        for (std::size_t axis = 0; axis < bin.size(); ++axis)
          turns += static_cast<double>(bin[axis] * index[axis]) / static_cast<double>(plan.lengths[axis]);
        sum += read(plan, in, member, index) * std::polar(1.0, sign * 2 * std::numbers::pi * turns);
      }
      results.emplace_back(out.at(member, bin), sum);
    }
  }
  for (const auto& [place, value] : results) {
    place[0] = static_cast<Real>(value.real());
    if (!to_real) place[1] = static_cast<Real>(value.imag());
  }
}

cufftResult execute(cufftHandle handle, cufftType type, void* in, void* out, int direction) {
  if (!plans.contains(handle) || plans[handle].lengths.empty()) return CUFFT_INVALID_PLAN;
  if (type != plans[handle].type) return CUFFT_INVALID_TYPE;
  if (!plans[handle].has_work_area) return CUFFT_NO_WORKSPACE;
  const bool from_real = type == CUFFT_R2C || type == CUFFT_D2Z;
  const bool to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
  const int sign = from_real ? CUFFT_FORWARD : to_real ? CUFFT_INVERSE : direction;
  if (direction != 0 && direction != sign) return CUFFT_INVALID_VALUE;
  if (in == nullptr || out == nullptr || std::abs(sign) != 1) return CUFFT_INVALID_VALUE;
  const bool is_double = type == CUFFT_Z2Z || type == CUFFT_D2Z || type == CUFFT_Z2D;
  (is_double ? transform<double> : transform<float>)(plans[handle], in, out, from_real, to_real, sign);
  return CUFFT_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
cufftResult cufftCreate(cufftHandle* plan) { return create(plan); }
cufftResult cufftDestroy(cufftHandle plan) {
  return plans.erase(plan) == 1 ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}
cufftResult cufftSetStream(cufftHandle, cudaStream_t) { return CUFFT_SUCCESS; }
cufftResult cufftXtSetCallback(cufftHandle, void**, cufftXtCallbackType, void**) {
  return CUFFT_NOT_IMPLEMENTED;
}
cufftResult cufftXtSetGPUs(cufftHandle, int, int*) { return CUFFT_INVALID_VALUE; }

cufftResult cufftGetSize(cufftHandle, size_t* bytes) {
  *bytes = work_bytes;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
  plans.at(plan).has_work_area = allocates != 0;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* area) {
  return cufftSetAutoAllocation(plan, area != nullptr);
}

cufftResult cufftMakePlan1d(cufftHandle plan, int x, cufftType type, int batch, size_t* bytes) {
  return make_basic(plan, {x}, type, batch, bytes);
}

cufftResult cufftMakePlan2d(cufftHandle plan, int x, int y, cufftType type, size_t* bytes) {
  return make_basic(plan, {x, y}, type, 1, bytes);
}

cufftResult cufftMakePlan3d(cufftHandle plan, int x, int y, int z, cufftType type, size_t* bytes) {
  return make_basic(plan, {x, y, z}, type, 1, bytes);
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* in, int is, int id, int* out, int os,
                              int od, cufftType type, int batch, size_t* bytes) {
  return make(plan, rank, n, in, is, id, out, os, od, type, batch, bytes);
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* in, long long is,
                                long long id, long long* out, long long os, long long od, cufftType type,
                                long long batch, size_t* bytes) {
  return make(plan, rank, n, in, is, id, out, os, od, type, batch, bytes);
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* in, long long is,
                                long long id, cudaDataType from, long long* out, long long os, long long od,
                                cudaDataType to, long long batch, size_t* bytes, cudaDataType arithmetic) {
  const int single = from != arithmetic ? CUFFT_R2C : to != arithmetic ? CUFFT_C2R : CUFFT_C2C;
  const auto type = static_cast<cufftType>(single + (arithmetic == CUDA_C_64F ? CUFFT_Z2Z - CUFFT_C2C : 0));
  return make(plan, rank, n, in, is, id, out, os, od, type, batch, bytes);
}

cufftResult cufftPlan1d(cufftHandle* plan, int x, cufftType type, int batch) {
  create(plan);
  return make_basic(*plan, {x}, type, batch);
}

cufftResult cufftPlan2d(cufftHandle* plan, int x, int y, cufftType type) {
  create(plan);
  return make_basic(*plan, {x, y}, type, 1);
}

cufftResult cufftPlan3d(cufftHandle* plan, int x, int y, int z, cufftType type) {
  create(plan);
  return make_basic(*plan, {x, y, z}, type, 1);
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* in, int is, int id, int* out, int os,
                          int od, cufftType type, int batch) {
  create(plan);
  return make(*plan, rank, n, in, is, id, out, os, od, type, batch);
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction) {
  return execute(plan, CUFFT_C2C, in, out, direction);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out, int direction) {
  return execute(plan, CUFFT_Z2Z, in, out, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, float* in, cufftComplex* out) {
  return execute(plan, CUFFT_R2C, in, out, 0);
}
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* in, float* out) {
  return execute(plan, CUFFT_C2R, in, out, 0);
}

cufftResult cufftExecD2Z(cufftHandle plan, double* in, cufftDoubleComplex* out) {
  return execute(plan, CUFFT_D2Z, in, out, 0);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* in, double* out) {
  return execute(plan, CUFFT_Z2D, in, out, 0);
}

cufftResult cufftXtExec(cufftHandle plan, void* in, void* out, int direction) {
  return execute(plan, plans.contains(plan) ? plans[plan].type : CUFFT_C2C, in, out, direction);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
