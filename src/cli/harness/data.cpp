#include "cli/harness/data.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"
#include "cli/harness/library.hpp"

namespace tilefly::harness {
namespace {

/// How far apart in the period the arrays of a call, and then its draws, begin.
constexpr std::int64_t start_spacing = 2'654'435'761;

/// The SplitMix64 generator, which can jump to any place in its sequence.
double uniform(std::int64_t place, bool positive) {
  std::uint64_t bits = (static_cast<std::uint64_t>(place) + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
  const double value = static_cast<double>(static_cast<std::int64_t>(bits ^ bits >> 31)) * 0x1p-63;
  return positive ? std::abs(value) : value;
}

double rounded_to(DType type, double value) {
  if (!is_narrow(type)) return type == DType::f32 ? static_cast<float>(value) : value;
  std::array<std::byte, sizeof(double)> stored{};
  store_real(type, value * random_peak(type), stored.data());
  return load_real(type, stored.data());
}

}  // namespace

double RandomReals::operator[](std::int64_t index) const {
  if (given) return given(index);
  return rounded_to(type, uniform((start + index) % random_period, positive));
}

void RandomReals::gather(std::int64_t first, std::int64_t step, std::span<double> to) const {
  if (given) {
    for (std::int64_t index = 0; index < std::ssize(to); ++index) to[index] = given(first + index * step);
    return;
  }
  step = (step % random_period + random_period) % random_period;
  std::int64_t place = (start + first) % random_period;
  const auto gather_as = [&](auto rounded) {
    for (double& value : to) {
      value = rounded(uniform(place, positive));
      place += place + step < random_period ? step : step - random_period;
    }
  };
  if (type == DType::f32) {
    gather_as([](double value) { return static_cast<float>(value); });
  } else if (type == DType::f64) {
    gather_as([](double value) { return value; });
  } else {
    gather_as([&](double value) { return rounded_to(type, value); });
  }
}

void RandomReals::fill(std::byte* to, std::int64_t count) const {
  const std::size_t size = size_of(type);
  for (std::int64_t index = 0; index < std::min(count, random_period); ++index) {
    store_real(type, (*this)[index], to + index * size);
  }
  for (std::int64_t done = random_period; done < count; done += random_period) {
    std::memcpy(to + done * size, to, std::min(random_period, count - done) * size);
  }
}

RandomArray::RandomArray(const Call& call, std::size_t operand, int draw)
    : view_(call.stored_array(operand)), extent_(extent_of(view_)) {
  if ((view_.flags & TILEFLY_POINTER_TABLE) != 0) {
    fail(Status::invalid, "there is no random data for a table of pointers; leave out the key tables");
  }
  if (is_fixed(view_)) draw = 0;
  const auto place = static_cast<std::int64_t>(draw * (call.inputs.size() + 1) + operand);
  reals_ = {.type = real_of(type_of(view_)),
            .positive = call.positive_data,
            .start = place * start_spacing % random_period};
}

Value RandomArray::read(std::int64_t offset) const {
  const std::int64_t index = extent_.before + offset;
  if (!is_complex(type_of(view_))) return {.re = reals_[index], .im = 0};
  const double imaginary = reals_[2 * index + 1];
  return {.re = reals_[2 * index], .im = (view_.flags & TILEFLY_CONJUGATE) != 0 ? -imaginary : imaginary};
}

int halved_axis(const Call& call) {
  const tilefly_array& in = call.inputs[0];
  if (!call.is<TransformParameters>() || in.dtype == call.output.dtype) return -1;
  int highest_short = -1;
  for (int axis = 0; axis < in.rank; ++axis) {
    if (in.shape[axis] != call.output.shape[axis]) return axis;
    if (call.transforms(axis) && in.shape[axis] <= 2) highest_short = axis;
  }
  return highest_short;
}

tilefly_array broadcast_input(const Call& call, std::size_t operand) {
  const tilefly_array& given = call.inputs[operand];
  tilefly_array input = given;
  input.rank = call.output.rank;
  for (int axis = 0; axis < input.rank; ++axis) {
    const int own = axis - (input.rank - given.rank);
    const std::int64_t length = own < 0 ? 1 : given.shape[own];
    input.shape[axis] = call.transforms(axis) ? length : call.output.shape[axis];
    input.stride[axis] = length == 1 ? 0 : given.stride[own];
  }
  return input;
}

void make_hermitian(const Call& call, void* input, std::int32_t memory) {
  constexpr std::array<double, 2> zero{};
  const Memory stored_zero(sizeof zero, memory);
  transfer(stored_zero.data(), zero.data(), sizeof zero, memory);

  const int axis = halved_axis(call);
  const std::int64_t length = call.output.shape[axis];
  tilefly_array ends = call.stored_array(0);
  const std::int64_t last = ends.shape[axis] - 1;
  const bool has_end = last == length / 2 || call.operands[0].valid[axis].tail > 0;
  ends.data = input;
  ends.memory = memory;
  ends.flags = 0;
  ends.shape[axis] = length % 2 == 0 && has_end ? 2 : 1;
  ends.stride[axis] *= last;
  tilefly_array zeros = ends;
  zeros.data = stored_zero.data();
  std::ranges::fill(zeros.stride, 0);
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_CPU;
  check(tilefly_copy(&zeros, &ends, &options));
}

void store_scalar(const Call& call, std::size_t operand, std::byte* to) {
  const DType type = type_of(call.inputs[operand]);
  const auto& [alpha, beta] = call.as<ProductParameters>();
  const std::complex<double> value = operand == 0 ? alpha : beta;
  store_real(real_of(type), value.real(), to);
  if (is_complex(type)) store_real(real_of(type), value.imag(), to + size_of(real_of(type)));
}

}  // namespace tilefly::harness
