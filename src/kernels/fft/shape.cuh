// The constants that make an instance of the FFT kernel. Host code fills them in, and prints them for NVRTC.
//
// A kernel is one to three passes. In a pass, each block loads one tile from device memory, transforms its
// lines along one to three axes, and stores it. A transform along one axis is a few stages of one radix each.
// An item is a part of the batch that the passes of one kernel finish together.
#pragma once

#include "kernels/common/complex.cuh"
#include "kernels/graph/bindings.cuh"
#include "kernels/outliers/arguments.cuh"

namespace tilefly::kernels {

inline constexpr int max_passes = 3;
inline constexpr int max_pass_axes = 3;
inline constexpr int max_transforms = 2 * max_pass_axes - 1;  // Forward and inverse share the last axis.
inline constexpr int max_bounded_axes = 3;
inline constexpr int max_stages = 4;

inline constexpr int cache_line_bytes = 128;
inline constexpr int table_alignment = cache_line_bytes;

/// A twiddle table over this size crowds the data out of L1, so its stage multiplies some twiddles together.
inline constexpr int most_twiddle_bytes = 12288;

/// Convolutions and short-time transforms take an array in segments, which may overlap and may reach past its
/// ends. These are the strides of one index in the coordinates that only they need.
struct SegmentStride {
  Int64 filter = 0;  ///< The offset in the filter's spectrum.
  Int64 start = 0;   ///< Where the segment starts along `axis`.
  int inside = 0;    ///< The index within the segment along `axis`.
  int axis = 0;
};

/// One digit of a mixed-radix number (of a tile, a line, an element), and its stride in each coordinate.
struct Dimension {
  Int64 extent = 1;
  Int64 in = 0;        ///< The offset in what is read.
  Int64 out = 0;       ///< The offset in what is written.
  Int64 position = 0;  ///< Of a line within a long axis that several passes share.
  Int64 ragged = 0;    ///< The index along the one loop whose last tile may be partial.
  SegmentStride segment_stride{};
};

/// The fastest digit is first. The last one takes all that is left of the number, whatever its extent.
template <int Capacity>
struct Dimensions {
  int count = 0;
  Dimension at[Capacity]{};
};

using TileDimensions = Dimensions<5>;   // Three transformed axes and two loops.
using GridDimensions = Dimensions<10>;  // Seven loops, and the other parts of a long axis.

enum class Space : unsigned char {
  device,
  streamed,           ///< Device memory that no cache need keep.
  joined,             ///< Device memory that other blocks of the same launch write.
  shared,             ///< The block's shared memory, with each line in its natural order.
  cluster,            ///< The same, in the blocks of the cluster that need it next.
  function,           ///< A fused function takes the element's offset, and loads or stores its value.
  streamed_function,  ///< The same, for data that no cache need keep.
};

/// How the values in memory relate to those of the complex transform. steps.cuh has the formulas.
enum class StepKind : unsigned char {
  complex,
  hermitian,
  real,
  halfcomplex,
  hartley,
  folded,
  cosine,
  even_extension,
  odd_extension,
  quarter_wave,
  odd_quarter_wave,
};

/// How a length with a large prime factor becomes a convolution: Bluestein's chirp or Rader's permutation.
enum class PrimeMethod : unsigned char { none, chirp, permutation };

/// What is stored of a complex value.
enum class Modulus : unsigned char { none, magnitude, power };

/// Which indices of a segment have an element in memory, along one axis.
struct Edge {
  bool checked = false;  ///< Only those within the array's Limits.
  bool wraps = false;    ///< The same, once an index outside the period has been moved by one period.
  /// Along a line: an index beyond an end of the array is mirrored there, and must then lie within it.
  bool reflects = false;
  int first = 0;  ///< If not 0, the first index. The array starts at or before it.
  int end = 0;    ///< If not 0, one past the last index.
};

/// The part of an Edge that is known only at run time.
struct Limits {
  Int64 shift = 0;  ///< The array's index for index 0 of the first segment.
  Int64 length = 0;
  Int64 period = 0;
  Int64 stride = 0;
};

struct ArrayLimits {
  Limits along[max_bounded_axes]{};
};

/// The elements that a padded or cropped line lacks: they read as zero, and are not stored. It holds the
/// `head` before them, followed directly by the `tail` after them.
struct Gap {
  Int64 head = 0;
  Int64 length = 0;
  Int64 tail = 0;
};

/// A table with a factor for each value of a line that has a prime method: its chirp, its twiddle, or their
/// product. Rader's order leaves the twiddles no pattern, so each position then has its own.
struct Weights {
  Int64 table = 0;
  int position_pitch = 0;
  int index_pitch = 1;
};

/// The load step (prologue) or the store step (epilogue) of an AxisTransform.
struct Access {
  Space space = Space::device;
  StepKind step = StepKind::complex;
  PrimeMethod prime_method = PrimeMethod::none;
  bool lower_half = false;  ///< A real transform's chirp takes only this half of the spectrum.
  bool sine = false;        ///< The sine form of a cosine transform's step.
  bool orthogonal = false;  ///< Weights the end points by sqrt(2).
  bool outermost = false;   ///< The kernel's first load conjugates on request, and its last store scales too.
  Int64 length = 1;         ///< Of the whole complex transform that the step belongs to.
  Int64 prime_length = 0;   ///< What the prime method transforms: that length, or the line's factor of it.
  Int64 stride = 1;
  Int64 origin = 0;

  /// Over 1 for one factor of a long axis: its index i is then position + i * index_step.
  Int64 index_step = 1;

  /// Of a real transform's spectrum, only indices up to period / 2, modulo the period, are computed.
  Int64 period = 1;

  /// If not 0, value i of a line is multiplied by exp(-2 pi i position i / twiddle_order).
  Int64 twiddle_order = 0;

  int interleave = 1;       ///< Neighbouring threads take this many neighbouring lines, to coalesce.
  int cluster_width = 0;    ///< Space::cluster: each block gets this many indices.
  int cluster_barrier = 0;  ///< And counts their bytes at this place in its shared memory.

  // Offsets into the kernel's tables, in bytes.
  Int64 step_table = 0;
  Int64 permutation_table = 0;
  Int64 twiddle_table = 0;
  Int64 window_table = 0;
  Weights weights{};

  bool only_conjugates = false;  ///< An outermost store that has no other factor.
  bool windowed = false;         ///< Element i is multiplied by entry i of a table of reals.
  outliers::Screening screening = outliers::Screening::none;
  Modulus modulus = Modulus::none;
  SegmentStride segment_stride{};  ///< Of the index along the line.
  Edge edges[max_bounded_axes]{};
  Gap gap{};
};

enum class Core : unsigned char {
  complex,      ///< Decimation in frequency.
  from_real,    ///< The same, but the first stage keeps only radix / 2 + 1 of its results.
  to_real,      ///< from_real's flow graph, run backwards.
  convolution,  ///< complex, then the middle step (multiply by a table, conjugate), then complex backwards.
  real_convolution,  ///< from_real, the middle step, to_real.
};

/// One factor of a transform's length. Stages work in place, so between them the digits keep their own
/// pitches.
struct Digit {
  int radix = 1;
  int pitch = 0;
  bool factored = false;  ///< Loads about 2 sqrt(radix) twiddles, and multiplies them for the rest.
  Int64 table = 0;
};

/// The transforms of all a tile's lines along one axis.
struct AxisTransform {
  Core core = Core::complex;
  int digit_count = 0;
  Digit digits[max_stages]{};
  int line_pitch = 0;
  bool given_filter = false;  ///< The middle step multiplies by FftArguments::filter.
  bool fused_middle = false;  ///< It calls a fused function with the offset in that filter instead.
  Int64 middle_table = 0;
  TileDimensions lines{};  ///< In elements of the source and the sink.
  Access source{};
  Access sink{};
};

/// A plain copy between device and shared memory, for transforms whose own accesses would not coalesce.
struct Staging {
  Space space = Space::device;
  TileDimensions elements{};  ///< None if there is no copy.
};

/// Takes the place of the copy out, where a tile's lines are frames that are to be windowed and added.
struct Overlap {
  int count = 0;  ///< Of frames; 0 if there is no such step.
  int length = 0;
  int hop = 0;
  int frame_pitch = 0;  ///< In shared memory.
  int index_pitch = 0;
  Int64 window_table = 0;
};

TILEFLY_INLINE constexpr int overlapping_frames(const Overlap& overlap) {
  return (overlap.length - 1) / overlap.hop + 1;
}

struct Pass {
  GridDimensions tiles{};  ///< In bytes.
  Staging load{};
  int transform_count = 0;
  AxisTransform transforms[max_transforms]{};
  Staging store{};
  Overlap overlap{};
  /// What a whole tile reads from a ring, in bytes: the length of a run, and then where the runs start.
  Int64 ring_run = 0;
  TileDimensions ring_runs{};
};

enum class Join : unsigned char { none, cluster, through_l2 };

struct FftShape {
  Join join = Join::none;
  int threads = 0;
  int pass_count = 0;
  Pass passes[max_passes]{};

  // Joined passes work through the batch an item at a time. So do passes that are launched apart.
  GridDimensions items{};  ///< In bytes.
  int chunks = 1;          ///< Passes take turns this many times an item.
  Int64 ring_pitch = 0;    ///< Bytes of workspace for an item between passes; 0 if it waits in the output.

  int last_cluster_width = 0;   ///< The indices that are left for a cluster's last block.
  int cluster_index_bytes = 0;  ///< What a block gets for each, and for each column of a ragged slice.
};

template <class Real>
struct FftArguments {
  const char* in;
  char* out;
  const char* tables;
  /// The same address. A convolution's inverse transform reads its twiddles here. If the compiler knew that
  /// they are the forward transform's, it would hold them in registers in between.
  const char* inverse_tables;
  Int64 ragged_length[max_passes];
  Real input_sign;      ///< Multiplies imaginary parts.
  Complex<Real> scale;  ///< Multiplies real and imaginary parts, each by its own.

  const Complex<Real>* filter;
  ArrayLimits source_box;
  ArrayLimits sink_box;
  outliers::Screen screen;
  unsigned first_item;  ///< Of this launch.

  // Join::through_l2 only.
  unsigned item_count;
  unsigned lag;         ///< In chunks, from one pass to the next.
  unsigned ring_slots;  ///< Items that the ring holds.
  char* ring;
  unsigned* counters;  ///< Zeroed; counters_per_item for the tickets, and as many for each item.
};

template <class Real>
struct FusedArguments : FftArguments<Real> {
  Bindings bindings;
};

inline constexpr int counters_per_item = 8;  // A sector each, so that waiting on one item slows no other.

template <int Capacity>
TILEFLY_INLINE constexpr Int64 total_extent(const Dimensions<Capacity>& dimensions) {
  Int64 total = 1;
  for (int digit = 0; digit < dimensions.count; ++digit) total *= dimensions.at[digit].extent;
  return total;
}

template <int Capacity>
TILEFLY_INLINE constexpr bool is_ragged(const Dimensions<Capacity>& dimensions) {
  bool ragged = false;
  for (int digit = 0; digit < dimensions.count; ++digit) ragged = ragged || dimensions.at[digit].ragged != 0;
  return ragged;
}

/// How much of the ragged loop a tile takes, from the digits of its lines or elements.
TILEFLY_INLINE constexpr Int64 ragged_extent(const TileDimensions& dimensions) {
  for (const Dimension& dimension : dimensions.at) {
    if (dimension.ragged != 0) return dimension.extent;
  }
  return 1;
}

/// Whether any digit from `first` on moves the position in a segment.
template <int Capacity>
TILEFLY_INLINE constexpr bool has_segment_strides(const Dimensions<Capacity>& dimensions, int first = 0) {
  bool moves = false;
  for (int digit = first; digit < dimensions.count; ++digit) {
    const SegmentStride& segment_stride = dimensions.at[digit].segment_stride;
    moves = moves || segment_stride.filter != 0 || segment_stride.start != 0 || segment_stride.inside != 0;
  }
  return moves;
}

TILEFLY_INLINE constexpr bool is_bounded(const Access& access) {
  bool bounded = false;
  for (const Edge& edge : access.edges) bounded = bounded || edge.checked || edge.end > 0;
  return bounded;
}

TILEFLY_INLINE constexpr bool holds_complex(const Access& access) {
  return (access.step == StepKind::complex || access.step == StepKind::hermitian) &&
         access.modulus == Modulus::none;
}

/// How many values lie under the chirp. The rest of its convolution is padding.
TILEFLY_INLINE constexpr Int64 chirp_span(const Access& access) {
  return access.lower_half ? access.prime_length / 2 + 1 : access.prime_length;
}

TILEFLY_INLINE constexpr bool has_weights(const Access& access) {
  return access.prime_method == PrimeMethod::chirp ||
         (access.prime_method == PrimeMethod::permutation && access.twiddle_order != 0);
}

TILEFLY_INLINE constexpr bool convolves(Core core) {
  return core == Core::convolution || core == Core::real_convolution;
}

/// Whether the first digit keeps only half of its values.
TILEFLY_INLINE constexpr bool is_halved(Core core) {
  return core != Core::complex && core != Core::convolution;
}

/// Whether the step multiplies each value by a factor from a table.
TILEFLY_INLINE constexpr bool has_factors(StepKind step) {
  return step == StepKind::cosine || step == StepKind::quarter_wave || step == StepKind::odd_quarter_wave;
}

/// How many elements apart the step finds neighbouring values.
TILEFLY_INLINE constexpr int skip_of(StepKind step, bool is_source) {
  const bool folds = step == StepKind::folded || (step == StepKind::odd_quarter_wave && is_source);
  return folds || step == StepKind::quarter_wave ? 2 : 1;
}

TILEFLY_INLINE constexpr bool in_device_memory(Space space) {
  return space != Space::shared && space != Space::cluster;
}

TILEFLY_INLINE constexpr bool is_function(Space space) {
  return space == Space::function || space == Space::streamed_function;
}

/// How many of a long transform's twiddle index bits go to the fine table; the rest go to the coarse one.
TILEFLY_INLINE constexpr int fine_bits_of(Int64 order) {
  int bits = 0;
  while (Int64{1} << (2 * bits) < order) ++bits;
  return bits;
}

}  // namespace tilefly::kernels
