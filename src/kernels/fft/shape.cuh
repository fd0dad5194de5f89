// The constants that make an instance of the FFT kernel. Host code fills them in, and prints them for NVRTC.
//
// A kernel is one to three passes. In a pass, each block takes one tile from device memory and puts it back.
// In between, each sweep transforms the tile's lines along one axis, in stages of one radix each.
#pragma once

#include "kernels/common/complex.cuh"
#include "kernels/graph/bindings.cuh"
#include "kernels/outliers/arguments.cuh"

namespace tilefly::kernels {

inline constexpr int max_passes = 3;
inline constexpr int max_swept_axes = 3;
inline constexpr int max_sweeps = 2 * max_swept_axes - 1;  // A convolution sweeps all but one twice.
inline constexpr int max_bounded_axes = 3;
inline constexpr int max_stages = 4;

inline constexpr int table_alignment = 128;  // A cache line.

/// A twiddle table over this size crowds the data out of L1, so its stage multiplies some twiddles together.
inline constexpr int most_twiddle_bytes = 12288;

/// What a step of some index adds to the sums that only convolutions and short-time transforms need. They
/// take an array in segments, which may overlap and may reach past its ends.
struct SegmentStride {
  Int64 filter = 0;  ///< The offset in the filter's spectrum.
  Int64 start = 0;   ///< Where the segment starts along `axis`.
  int inside = 0;    ///< The index within the segment along `axis`.
  int axis = 0;
};

/// One digit of a mixed-radix number (of a tile, a line, an element), and what a step of it adds to each of
/// four sums.
struct Dimension {
  Int64 extent = 1;
  Int64 in = 0;        ///< The offset in what is read.
  Int64 out = 0;       ///< The offset in what is written.
  Int64 position = 0;  ///< Of a line within a long axis that several passes share.
  Int64 ragged = 0;    ///< The index along the one loop that tiles may overhang.
  SegmentStride mark{};
};

/// The fastest digit is first. The last one takes all that is left of the number, whatever its extent.
template <int Capacity>
struct Dimensions {
  int count = 0;
  Dimension at[Capacity]{};
};

using TileDimensions = Dimensions<5>;   // Three swept axes and two loops.
using GridDimensions = Dimensions<10>;  // Seven loops, and the other parts of a long axis.

enum class Space : unsigned char {
  device,
  streamed,    ///< Device memory that no cache need keep.
  joined,      ///< Device memory that other blocks of the same launch write.
  shared,      ///< The block's shared memory, with each line in its natural order.
  cluster,     ///< The same, in the blocks of the cluster that need it next.
  expression,  ///< No memory: a generated function takes the element's offset, and gives or takes its value.
};

/// How the values in memory relate to those of the complex transform. steps.cuh has the formulas.
enum class Step : unsigned char {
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

/// What turns a transform into a convolution.
enum class PrimeMethod : unsigned char { none, chirp, permutation };

/// What is stored of a complex value.
enum class Modulus : unsigned char { none, magnitude, power };

/// Which indices of a segment have an element in memory, along one axis.
struct Edge {
  bool checked = false;  ///< Only those within the array's Limits.
  bool wraps = false;    ///< The same, once an index outside the period has been moved by one period.
  int first = 0;         ///< If not 0: no index under this, and all from it on lie past the array's start.
  int end = 0;           ///< If not 0: no index from this on.
};

/// The side of an Edge that is known only at run time.
struct Limits {
  Int64 shift = 0;  ///< The array's index for index 0 of the first segment.
  Int64 length = 0;
  Int64 period = 0;
  Int64 stride = 0;
};

struct ArrayLimits {
  Limits along[max_bounded_axes]{};
};

/// One end of a sweep: its load step or its store step.
struct Access {
  Space space = Space::device;
  Step step = Step::complex;
  PrimeMethod wrap = PrimeMethod::none;
  bool sine = false;        ///< The sine form of a cosine transform's step.
  bool orthogonal = false;  ///< Weights the end points by sqrt(2).
  bool outermost = false;   ///< The kernel's first load conjugates on request, and its last store scales too.
  Int64 length = 1;         ///< Of the whole complex transform that the step belongs to.
  Int64 stride = 1;
  Int64 origin = 0;

  /// Over 1 where the sweep is part of a long transform: its index i is then position + i * index_step.
  Int64 index_step = 1;

  /// Of a real transform's spectrum, only indices up to period / 2, modulo the period, are computed.
  Int64 period = 1;

  /// If not 0, value i of a line is multiplied by exp(-2 pi i position i / twiddle_order).
  Int64 twiddle_order = 0;

  int interleave = 1;     ///< Neighbouring threads take this many neighbouring lines, to coalesce.
  int cluster_width = 0;  ///< Space::cluster: each block gets this many indices.

  // Offsets into the kernel's tables, in bytes.
  Int64 step_table = 0;
  Int64 wrap_table = 0;
  Int64 twiddle_table = 0;
  Int64 window_table = 0;

  bool only_conjugates = false;  ///< An outermost store that has no other factor.
  bool windowed = false;         ///< Element i is multiplied by entry i of a table of reals.
  outliers::Screening screening = outliers::Screening::none;
  Modulus modulus = Modulus::none;
  SegmentStride mark{};  ///< Of the index along the line.
  Edge edges[max_bounded_axes]{};
};

enum class Core : unsigned char {
  complex,      ///< Decimation in frequency.
  from_real,    ///< The same, but the first stage keeps only radix / 2 + 1 of its results.
  to_real,      ///< from_real's flow graph, run backwards.
  convolution,  ///< complex, then the middle step (multiply by a table, conjugate), then complex backwards.
  real_convolution,  ///< from_real, the middle step, to_real.
};

/// One factor of a sweep's length. Stages work in place, so between them the digits keep their own pitches.
struct Digit {
  int radix = 1;
  int pitch = 0;
  bool factored = false;  ///< Loads about 2 sqrt(radix) twiddles, and multiplies them for the rest.
  Int64 table = 0;
};

struct Sweep {
  Core core = Core::complex;
  int digit_count = 0;
  Digit digits[max_stages]{};
  int line_pitch = 0;
  bool given_filter = false;  ///< The middle step's table is the run's, and marks say where a line's part is.
  bool fused_middle = false;  ///< A generated function takes the place of that table, and gets its offsets.
  Int64 middle_table = 0;
  TileDimensions lines{};  ///< In elements of the source and the sink.
  Access source{};
  Access sink{};
};

/// A plain copy between device and shared memory, for sweeps whose own accesses would not coalesce.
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
  int sweep_count = 0;
  Sweep sweeps[max_sweeps]{};
  Staging store{};
  Overlap overlap{};
};

enum class Join : unsigned char { none, cluster, through_l2 };

struct FftShape {
  Join join = Join::none;
  int threads = 0;
  int pass_count = 0;
  Pass passes[max_passes]{};

  // Joined passes work through the batch an item at a time. So does one that takes turns with other kernels.
  GridDimensions items{};  ///< In bytes.
  int chunks = 1;          ///< Passes take turns this many times an item.
  Int64 ring_pitch = 0;    ///< Bytes of workspace for an item between passes; 0 if it waits in the output.
};

template <class Real>
struct FftArguments {
  const char* in;
  char* out;
  const char* tables;
  /// The same address. A convolution's way back reads it, or the compiler would keep the way there's table
  /// entries in registers.
  const char* tables_again;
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

/// Whether any digit from `first` on has a mark.
template <int Capacity>
TILEFLY_INLINE constexpr bool is_marked(const Dimensions<Capacity>& dimensions, int first = 0) {
  bool marked = false;
  for (int digit = first; digit < dimensions.count; ++digit) {
    const SegmentStride& mark = dimensions.at[digit].mark;
    marked = marked || mark.filter != 0 || mark.start != 0 || mark.inside != 0;
  }
  return marked;
}

TILEFLY_INLINE constexpr bool is_bounded(const Access& access) {
  bool bounded = false;
  for (const Edge& edge : access.edges) bounded = bounded || edge.checked || edge.end > 0;
  return bounded;
}

TILEFLY_INLINE constexpr bool holds_complex(const Access& access) {
  return (access.step == Step::complex || access.step == Step::hermitian) && access.modulus == Modulus::none;
}

TILEFLY_INLINE constexpr bool convolves(Core core) {
  return core == Core::convolution || core == Core::real_convolution;
}

/// Whether the first digit keeps only half of its values.
TILEFLY_INLINE constexpr bool is_halved(Core core) {
  return core != Core::complex && core != Core::convolution;
}

/// Whether the step multiplies each value by a factor from a table.
TILEFLY_INLINE constexpr bool has_factors(Step step) {
  return step == Step::cosine || step == Step::quarter_wave || step == Step::odd_quarter_wave;
}

/// How many elements apart the step finds neighbouring values.
TILEFLY_INLINE constexpr int skip_of(Step step, bool is_source) {
  const bool folds = step == Step::folded || (step == Step::odd_quarter_wave && is_source);
  return folds || step == Step::quarter_wave ? 2 : 1;
}

TILEFLY_INLINE constexpr bool in_device_memory(Space space) {
  return space != Space::shared && space != Space::cluster;
}

/// How many of a long transform's twiddle index bits go to the fine table; the rest go to the coarse one.
TILEFLY_INLINE constexpr int fine_bits_of(Int64 order) {
  int bits = 0;
  while (Int64{1} << (2 * bits) < order) ++bits;
  return bits;
}

}  // namespace tilefly::kernels
