#include "problem/call_forms.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "problem/conventions.hpp"

namespace tilefly {
namespace {

constexpr std::array<const char*, 2> array_names{"in", "out"};

Storage storage_of(DType type) {
  for (const Storage storage : {Storage::f16, Storage::bf16, Storage::i8, Storage::i16}) {
    if (stored_type(DType::f32, storage) == real_of(type)) return storage;
  }
  return Storage::native;
}

ValidRange around_zero(std::int64_t places) { return {.head = places - places / 2, .tail = places / 2}; }

/// The axis along which one of a sized transform's arrays holds a half spectrum, or -1.
int halved_axis_in(const Call& call, std::size_t index) {
  const bool is_half_spectrum =
      is_complex(type_of(call.array(index))) && !is_complex(type_of(call.array(1 - index)));
  return is_half_spectrum ? static_cast<int>(std::bit_width(call.as<TransformParameters>().axes)) - 1 : -1;
}

/// Those that the lengths name, or without lengths those of the kinds or the set.
std::uint32_t transformed_axes(const Call& call) {
  const auto& transform = call.as<TransformParameters>();
  if (!transform.lengths && !transform.kinds)
    return resolve_axes(transform.axes, shape_of(call.output).size());
  std::uint32_t axes = 0;
  for (int axis = 0; axis < call.output.rank; ++axis) {
    const bool has_kind = transform.kinds && (*transform.kinds)[axis] != TILEFLY_KIND_NONE;
    const std::int64_t length = transform.lengths ? (*transform.lengths)[axis] : std::int64_t{has_kind};
    if (length < 0) {
      fail(Status::invalid, "lengths[{}] is {}; use a length, or 0 for an axis that is not transformed", axis,
           length);
    }
    if (transform.kinds && has_kind != (length > 0)) {
      fail(Status::invalid,
           "lengths[{0}] is {1} and kinds[{0}] is {2}; an axis needs both a length and a kind, or 0 for both",
           axis, length, (*transform.kinds)[axis]);
    }
    if (length > 0) axes |= TILEFLY_AXIS(axis);
  }
  return axes;
}

void check_batch(const Call& call) {
  const tilefly_array& in = call.inputs[0];
  for (int axis = 0; axis < in.rank; ++axis) {
    if (call.transforms(axis) || in.shape[axis] == call.output.shape[axis]) continue;
    fail(Status::invalid, "in is {} but out is {}; lengths[{}] is 0, so they must be equal along that axis",
         shape_text(shape_of(in)), shape_text(shape_of(call.output)), axis);
  }
}

void check_longer(const tilefly_array& array, std::size_t index, int axis, std::int64_t length,
                  bool is_halved) {
  if (index == 1) {
    fail(Status::invalid, "out.shape[{}] is {}, but the transform gives only {} values there; {}", axis,
         array.shape[axis], length,
         is_halved ? "a half spectrum has n/2 + 1" : "raise its length, or pass a smaller view");
  }
  if (!is_halved && has_flag(array, TILEFLY_CENTERED | TILEFLY_AROUND_ZERO)) {
    fail(Status::invalid,
         "in.shape[{}] is {}, but the transform reads only {} values there, and an input can be cropped only "
         "at "
         "its end; pass a smaller view, or clear TILEFLY_CENTERED and TILEFLY_AROUND_ZERO",
         axis, array.shape[axis], length);
  }
}

/// Gives the array its full shape, and returns its valid box. That is empty if the array has all of it.
std::vector<ValidRange> widen(tilefly_array& array, std::size_t index,
                              const TransformParameters::Lengths& lengths, int halved) {
  const bool is_around_zero = has_flag(array, TILEFLY_AROUND_ZERO);
  if (is_around_zero && has_flag(array, TILEFLY_CENTERED)) {
    fail(Status::invalid, "{} has TILEFLY_CENTERED and TILEFLY_AROUND_ZERO, which are two orders; clear one",
         array_names[index]);
  }
  std::vector<ValidRange> box(array.rank);
  bool is_whole = true;
  double count = 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    std::int64_t length = lengths[axis] == 0 ? array.shape[axis] : lengths[axis];
    if (axis == halved) length = length / 2 + 1;
    if (array.shape[axis] > length) check_longer(array, index, axis, length, axis == halved);
    const std::int64_t places = std::min(array.shape[axis], length);
    box[axis] = is_around_zero && axis != halved && places < length ? around_zero(places)
                                                                    : ValidRange{.head = places};
    is_whole = is_whole && places == length;
    count *= static_cast<double>(std::max<std::int64_t>(length, 1));
    array.shape[axis] = length;
  }
  if (count * static_cast<double>(size_of(type_of(array))) > max_array_bytes) {
    fail(Status::invalid,
         "sizes overflow: with these lengths {} stands for {}, which is more than 2^56 bytes",
         array_names[index], shape_text(shape_of(array)));
  }
  array.flags &= ~std::uint32_t{TILEFLY_AROUND_ZERO};
  return is_whole ? std::vector<ValidRange>{} : box;
}

/// A caller's stride means nothing where the array has one place, but once padded the axis is ordered by it.
/// So it gets the stride of a row-major array.
void settle_strides(tilefly_array& array, const std::vector<ValidRange>& box) {
  if (std::ranges::count(box, 0, &ValidRange::length) > 0) std::ranges::fill(array.stride, 0);
  std::int64_t span = 1;
  for (std::size_t axis = box.size(); axis-- > 0;) {
    if (box[axis].length() == 1) array.stride[axis] = span;
    span = std::max(span, box[axis].length() * std::abs(array.stride[axis]));
  }
}

/// The flag that puts an array's places where its box has them. Nothing if none does.
std::optional<std::uint32_t> flag_for_box(const Call& call, std::size_t index) {
  const tilefly_array& array = call.array(index);
  const std::vector<ValidRange>& box = call.operands[index].valid;
  bool is_at_start = true;
  bool is_around_zero = !has_flag(array, TILEFLY_CENTERED) && !call.as<TransformParameters>().kinds;
  for (int axis = 0; axis < std::ssize(box); ++axis) {
    const ValidRange range = box[axis];
    if (range.length() == array.shape[axis]) continue;
    is_at_start = is_at_start && range.tail == 0;
    is_around_zero =
        is_around_zero &&
        (axis == halved_axis_in(call, index) ? range.tail == 0 : range == around_zero(range.length()));
  }
  if (is_at_start) return 0;
  return is_around_zero ? std::optional<std::uint32_t>(TILEFLY_AROUND_ZERO) : std::nullopt;
}

}  // namespace

Call with_operands(const Call& transform) {
  Call call = transform;
  auto& parameters = std::get<TransformParameters>(call.parameters);
  parameters.axes = transformed_axes(transform);
  const auto lengths = std::exchange(parameters.lengths, std::nullopt);
  if (lengths) check_batch(call);
  call.operands.resize(2);
  for (const std::size_t index : {0U, 1U}) {
    tilefly_array& array = index == 0 ? call.inputs[0] : call.output;
    Operand& operand = call.operands[index];
    operand.storage = storage_of(type_of(array));
    if (is_narrow(type_of(array))) array.dtype = is_complex(type_of(array)) ? TILEFLY_C64 : TILEFLY_F32;
    if (lengths) operand.valid = widen(array, index, *lengths, halved_axis_in(call, index));
    settle_strides(array, operand.valid);
  }
  if (std::ranges::all_of(call.operands, &Operand::is_plain)) call.operands.clear();
  return call;
}

std::optional<Call> without_operands(const Call& call) {
  if (call.operands.empty()) return call;
  if (!call.is<TransformParameters>() || call.as<TransformParameters>().middle) return std::nullopt;
  const OperandFeatures features = features_of(call.operands[0]) | features_of(call.operands[1]);
  if ((features & fused_functions) != 0 || is_narrow_integer(type_of(call.stored_array(1))) ||
      ((features & narrow_storage) != 0 && is_double(type_of(call.output))))
    return std::nullopt;

  Call result = call;
  result.operands.clear();
  result.inputs[0] = call.stored_array(0);
  result.output = call.stored_array(1);
  if ((features & valid_boxes) == 0) return result;

  // With lengths, only the last transformed axis can be halved.
  const int halved = std::max(halved_axis_in(call, 0), halved_axis_in(call, 1));
  TransformParameters::Lengths lengths{};
  for (int axis = 0; axis < call.output.rank; ++axis) {
    const auto [shorter, longer] = std::minmax(call.inputs[0].shape[axis], call.output.shape[axis]);
    if (shorter != (axis == halved ? longer / 2 + 1 : longer)) return std::nullopt;
    if (call.transforms(axis)) lengths[axis] = longer;
  }
  std::get<TransformParameters>(result.parameters).lengths = lengths;
  for (const std::size_t index : {0U, 1U}) {
    const std::optional<std::uint32_t> flag = flag_for_box(call, index);
    if (!flag) return std::nullopt;
    (index == 0 ? result.inputs[0] : result.output).flags |= *flag;
  }
  return result;
}

}  // namespace tilefly
