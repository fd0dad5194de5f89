// Copies between any two layouts. Where both arrays run fastest along the same axis, a block takes
// consecutive elements. Otherwise it reads a tile along the input and writes it along the output, through
// shared memory.
#include "kernels/common/primitives.cuh"
#include "kernels/copy/arguments.cuh"

namespace tilefly::kernels::copy {

constexpr int input = 0;
constexpr int output = 1;

template <class Real>
TILEFLY_DEVICE_INLINE Real load(const Real* address, const CopyArguments& /*arguments*/) {
  return *address;
}

template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> load(const Complex<Real>* address, const CopyArguments& arguments) {
  return arguments.aligned ? load_aligned(address) : *address;
}

// A store scales, since a load that did would wait for its value before the next load starts.
template <class Real>
TILEFLY_DEVICE_INLINE void store(Real* address, Real value, const CopyArguments& arguments) {
  if constexpr (sizeof(Real) >= sizeof(float)) {
    if (arguments.scales) value *= static_cast<Real>(arguments.real_factor);
  }
  *address = value;
}

template <class Real>
TILEFLY_DEVICE_INLINE void store(Complex<Real>* address, Complex<Real> value,
                                 const CopyArguments& arguments) {
  if (arguments.scales) {
    value = {value.re * static_cast<Real>(arguments.real_factor),
             value.im * static_cast<Real>(arguments.imaginary_factor)};
  }
  if (arguments.aligned) {
    store_aligned(address, value);
  } else {
    *address = value;
  }
}

TILEFLY_DEVICE_INLINE Int64 offset_along(const CopyAxis& axis, int side, Int64 index) {
  if (axis.origin[side] != 0) {
    index += axis.origin[side];
    if (index >= axis.length) index -= axis.length;
  }
  return index * axis.stride[side];
}

/// Adds the offsets of `indices` within a group, which it uses up. An index past the end gives an offset that
/// must not be used.
template <int Count>
TILEFLY_DEVICE_INLINE void add_offsets(const CopyArguments& arguments, Group group, int side,
                                       Int64 (&indices)[Count], Int64 (&offsets)[Count]) {
  if (group.begin == group.end) return;
  const bool quick = group.length >> quick_index_bits == 0;
  for (int position = group.begin; position + 1 < group.end; ++position) {
    const CopyAxis& axis = arguments.axes[position];
    TILEFLY_UNROLL
    for (int item = 0; item < Count; ++item) {
      const Uint64 product = Uint64{static_cast<unsigned>(indices[item])} * axis.reciprocal;
      const Int64 quotient = quick ? static_cast<Int64>(product >> axis.shift) : indices[item] / axis.length;
      offsets[item] += offset_along(axis, side, indices[item] - quotient * axis.length);
      indices[item] = quotient;
    }
  }
  TILEFLY_UNROLL
  for (int item = 0; item < Count; ++item) {
    offsets[item] += offset_along(arguments.axes[group.end - 1], side, indices[item]);
  }
}

/// The elements that one thread reads, or writes.
struct Share {
  Int64 offsets[elements_per_thread];
  bool exists[elements_per_thread];
};

/// Moves each element of a share by `first + index_in_block(element)` along a group.
template <class Index>
TILEFLY_DEVICE_INLINE void advance(Share& share, const CopyArguments& arguments, Group group, int side,
                                   Int64 first, Index index_in_block) {
  Int64 indices[elements_per_thread];
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item) {
    indices[item] = first + index_in_block(item * threads + thread_index());
    share.exists[item] = share.exists[item] && indices[item] < group.length;
  }
  add_offsets(arguments, group, side, indices, share.offsets);
}

/// The same along one axis without an origin, by `first + element * step`.
TILEFLY_DEVICE_INLINE void advance_evenly(Share& share, const CopyAxis& axis, int side, Int64 first,
                                          int step) {
  const auto left =
      static_cast<int>(axis.length - first < block_elements ? axis.length - first : block_elements);
  Int64 offset = first * axis.stride[side];
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item, offset += step * axis.stride[side]) {
    share.offsets[item] += offset;
    share.exists[item] = share.exists[item] && item * step < left;
  }
}

TILEFLY_DEVICE_INLINE Share share_at(Int64 offset) {
  Share share{};
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item) {
    share.offsets[item] = offset;
    share.exists[item] = true;
  }
  return share;
}

template <class Element>
TILEFLY_DEVICE_INLINE void load_share(const CopyArguments& arguments, const Share& share,
                                      Element (&values)[elements_per_thread]) {
  const auto* in = static_cast<const Element*>(arguments.in);
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item) {
    values[item] = share.exists[item] ? load(in + share.offsets[item], arguments) : Element{};
  }
}

template <class Element>
TILEFLY_DEVICE_INLINE void store_share(const CopyArguments& arguments, const Share& share,
                                       const Element (&values)[elements_per_thread]) {
  auto* out = static_cast<Element*>(arguments.out);
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item) {
    if (share.exists[item]) store(out + share.offsets[item], values[item], arguments);
  }
}

TILEFLY_DEVICE_INLINE Share straight_share(const CopyArguments& arguments, int side) {
  Share share = share_at(0);
  advance(share, arguments, arguments.along_output, side, Int64{block_index()} * block_elements,
          [](int element) { return element; });
  return share;
}

template <class Element>
TILEFLY_DEVICE_INLINE void copy_straight(const CopyArguments& arguments) {
  Element values[elements_per_thread];
  load_share(arguments, straight_share(arguments, input), values);
  store_share(arguments, straight_share(arguments, output), values);
}

/// A place in a tile. Consecutive elements run along the array that is being read or written.
struct Cell {
  int along_input;
  int along_output;
};

TILEFLY_DEVICE_INLINE Cell cell_of(const CopyArguments& arguments, int side, int element) {
  const int bits = side == input ? arguments.input_side_bits : arguments.output_side_bits;
  const int fast = element & ((1 << bits) - 1);
  const int slow = element >> bits;
  return side == input ? Cell{fast, slow} : Cell{slow, fast};
}

/// Rows are one longer than the side, so that a column falls in different banks.
TILEFLY_DEVICE_INLINE int shared_index(const CopyArguments& arguments, int side, int item) {
  const Cell cell = cell_of(arguments, side, item * threads + thread_index());
  return (cell.along_output << arguments.input_side_bits) + cell.along_output + cell.along_input;
}

TILEFLY_DEVICE_INLINE Share tile_share(const CopyArguments& arguments, int side) {
  const unsigned strip = block_index() / arguments.output_tiles;
  const Int64 output_tile = block_index() % arguments.output_tiles;
  const Int64 input_tile = strip % arguments.input_tiles;
  Int64 outer_index[1] = {strip / arguments.input_tiles};
  Int64 outer_offset[1] = {0};
  add_offsets(arguments, arguments.outer, side, outer_index, outer_offset);

  Share share = share_at(outer_offset[0]);
  if (arguments.is_matrix) {
    const Cell cell = cell_of(arguments, side, thread_index());
    const Cell step = cell_of(arguments, side, threads);
    advance_evenly(share, arguments.axes[arguments.along_input.begin], side,
                   (input_tile << arguments.input_side_bits) + cell.along_input, step.along_input);
    advance_evenly(share, arguments.axes[arguments.along_output.begin], side,
                   (output_tile << arguments.output_side_bits) + cell.along_output, step.along_output);
    return share;
  }
  advance(share, arguments, arguments.along_input, side, input_tile << arguments.input_side_bits,
          [&](int element) { return cell_of(arguments, side, element).along_input; });
  advance(share, arguments, arguments.along_output, side, output_tile << arguments.output_side_bits,
          [&](int element) { return cell_of(arguments, side, element).along_output; });
  return share;
}

template <class Element>
TILEFLY_DEVICE_INLINE void copy_transposing(const CopyArguments& arguments) {
  auto* tile = reinterpret_cast<Element*>(shared_memory());
  Element values[elements_per_thread];
  load_share(arguments, tile_share(arguments, input), values);
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item)
    tile[shared_index(arguments, input, item)] = values[item];
  sync_block();
  TILEFLY_UNROLL
  for (int item = 0; item < elements_per_thread; ++item)
    values[item] = tile[shared_index(arguments, output, item)];
  store_share(arguments, tile_share(arguments, output), values);
}

/// Leaves each thread 80 registers, which hold its values and offsets in the largest type.
constexpr int least_blocks = 3;

#define TILEFLY_COPY_KERNELS(type, Element)                                       \
  TILEFLY_KERNEL(copy_straight_##type, CopyArguments, threads, least_blocks) {    \
    copy_straight<Element>(arguments);                                            \
  }                                                                               \
  TILEFLY_KERNEL(copy_transposing_##type, CopyArguments, threads, least_blocks) { \
    copy_transposing<Element>(arguments);                                         \
  }

TILEFLY_COPY_KERNELS(bool, unsigned char)
TILEFLY_COPY_KERNELS(f16, unsigned short)
TILEFLY_COPY_KERNELS(f32, float)
TILEFLY_COPY_KERNELS(f64, double)
TILEFLY_COPY_KERNELS(c64, Complex<float>)
TILEFLY_COPY_KERNELS(c128, Complex<double>)

}  // namespace tilefly::kernels::copy
