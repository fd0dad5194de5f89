// The CPU FFT's kernels, as a table for each instruction set. This header is compiled with every set's flags,
// so it holds plain data only: the linker could keep any set's copy of an inline function.
//
// A vector holds the same value of several lines, one in each lane, so that arithmetic never crosses lanes.
// The lines that share vectors are a bundle. In the engine's own buffers a bundle is packed: a vector of real
// parts, then a vector of imaginary parts, for each index. Steps and pitches count bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/instruction_sets.hpp"

namespace tilefly::cpu_fft {

/// Where the lines of a bundle are, and what happens to their values on the way in or out.
struct Lines {
  std::byte* data;
  std::int64_t step;       ///< From a value to the next of its line.
  std::int64_t lane_step;  ///< From a line to the next; unused if packed.
  std::int64_t ahead;      ///< The prefetch distance, to the next bundle; or 0.
  std::int64_t origin;     ///< Index i is stored at (i + origin) mod length. Kernels ignore it.
  double scale;            ///< A transform's input has none.
  int lanes;               ///< How many lines there are; unused if packed.
  int parts;               ///< 1 for real values, 2 for complex ones.
  bool conjugate;
  bool packed;
};

/// `count` butterflies. Those with twiddles write a packed buffer, and those without read one.
struct PassArguments {
  const std::byte* in;
  std::int64_t in_step;  ///< From a butterfly to the next.
  std::int64_t in_leg;   ///< Between the values of one butterfly.
  std::byte* out;
  std::int64_t out_step;
  std::int64_t out_leg;
  std::int64_t count;
  const std::byte* twiddles;  ///< For each butterfly, a factor for each output but the first.
  const std::byte* roots;     ///< The radix's roots of unity, if it has no unrolled kernel.
  std::int64_t ahead;         ///< With scale and conjugate, as in Lines: for the side that is not packed.
  double scale;
  int radix;
  bool conjugate;
};

/// Butterflies down the columns of one contiguous line, seen as a matrix; their outputs are twiddled and
/// become packed lines of `columns` values. The last vector of columns overlaps the one before it.
struct SplitArguments {
  const std::byte* in;
  std::byte* out;
  std::int64_t out_pitch;  ///< From a bundle to the next.
  std::int64_t columns;
  const std::byte* twiddles;  ///< For each vector of columns, a packed value for each row but the first.
  std::int64_t ahead;
  bool conjugate;
};

/// Twiddles a packed bundle of columns, and transposes it into the packed bundles of rows.
struct TwiddleTransposeArguments {
  const std::byte* in;
  std::byte* out;
  std::int64_t out_pitch;
  std::int64_t rows;
  const std::byte* lane_twiddles;    ///< A packed value for each row.
  const std::byte* bundle_twiddles;  ///< A further factor for each row.
};

/// A real output as a weighted sum of two inputs. The weights are in a table beside it.
struct Sources {
  std::int64_t first;
  std::int64_t second;
};

/// Steps between transforms, over the indices from `begin` to `end`. All but `copy` need lines without gaps:
/// packed, or a contiguous single one.
struct LineKernels {
  int lanes;
  int real_bytes;

  /// One side at least is packed, and the lanes that the input lacks repeat its last line.
  void (*copy)(const Lines& in, const Lines& out, std::int64_t count);
  /// One complex value.
  void (*add)(const std::byte* in, std::byte* sum);
  /// out[i] = in[i] * factors[i].
  void (*multiply)(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t begin,
                   std::int64_t end);
  /// out[i] = in[sources[i]], for complex values.
  void (*permute)(const std::byte* in, std::byte* out, const std::int64_t* sources, std::int64_t begin,
                  std::int64_t end);
  /// out[i] = weights[2 i] * in[sources[i].first] + weights[2 i + 1] * in[sources[i].second], for real
  /// values.
  void (*mix)(const std::byte* in, std::byte* out, const Sources* sources, const std::byte* weights,
              std::int64_t begin, std::int64_t end);
  /// With s, d = in[i] +- conj(in[half - i]): out[i] = s + d factors[i], out[half - i] = conj(s - d
  /// factors[i]). That leads from the transform of `half` pairs of reals to the reals' own, and back.
  void (*untangle)(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t half,
                   std::int64_t begin, std::int64_t end);
};

using PassKernel = void (*)(const PassArguments&);

/// The passes of one radix. Adjacent lines are a full bundle of complex ones whose values lie side by side.
struct RadixKernels {
  PassKernel from_packed;
  PassKernel from_adjacent;
  PassKernel to_packed;
  PassKernel to_adjacent;
  void (*split)(const SplitArguments&);  ///< Null unless the radix is a multiple of the lanes.
  /// The whole transform of a full bundle of contiguous lines. Null unless a line fills whole vectors.
  void (*contiguous)(const Lines& in, const Lines& out);
};

inline constexpr int largest_unrolled_radix = 16;
/// The most that the kernel for any odd radix takes. Its work grows with the square.
inline constexpr int largest_looped_radix = 61;
/// Up to this length, the defining sums of one real line can be quicker than stages, and as exact.
inline constexpr int most_summed_reals = 31;

/// One trip of Stockham's algorithm through a dense array of interleaved complex values, which it leaves as
/// `rows` rows.
struct Stage {
  std::int64_t rows = 0;
  std::int64_t width = 0;   ///< Of the rows that it reads; of those that it writes, if it reads columns.
  std::int64_t in_leg = 0;  ///< Between the values of one butterfly.
  std::int64_t in_pitch = 0;
  std::int64_t out_pitch = 0;
  const std::byte* table = nullptr;
  const std::int64_t* mirrors = nullptr;  ///< For each row, that of the opposite frequency.
  bool padded_in = false;                 ///< Whether rows are filled up to whole vectors.
  bool padded_out = false;
};

/// What happens to values on the way in and out. It is small enough to be passed in registers.
struct Ends {
  double scale = 1;
  std::int32_t ahead = 0;  ///< The prefetch distance in the array that is read first or written last; or 0.
  bool conjugate_in = false;
  bool conjugate_out = false;
  bool changes_output = false;  ///< By the scale or the conjugation.
};

using StageKernel = void (*)(const Stage&, const std::byte* in, std::byte* out, Ends);

struct StageKernels {
  /// By radix: a butterfly down each column, stored as a row.
  StageKernel opening[largest_unrolled_radix + 1];
  /// By radix: butterflies across that many twiddled rows, stored as one. For each vector of a row and each
  /// leg but the first, the table has a vector of (re, re) and one of (-im, im).
  StageKernel twiddled[largest_unrolled_radix + 1];
  /// An opening stage of any odd radix. For each vector of outputs, the table has packed roots for the first
  /// half of the legs.
  StageKernel summed;
  /// The whole transform of one real line of up to most_summed_reals, with the same table.
  StageKernel summed_to_complex;
  StageKernel summed_to_reals;

  StageKernel untangling;  ///< From the transform of pairs of reals to half spectra, as in LineKernels.
  StageKernel tangling;    ///< The way back.
  StageKernel widening;    ///< From reals to complex values.
  StageKernel cropping;    ///< From whole spectra to half spectra.
  StageKernel
      extending;  ///< From half spectra of odd length to values whose transform has the same real parts.
  StageKernel narrowing;  ///< From complex values to their real parts.
};

/// For one instruction set and precision.
struct Kernels {
  LineKernels bundle;
  LineKernels single;
  RadixKernels unrolled[largest_unrolled_radix + 1];  ///< By radix; some are null.
  RadixKernels looped;
  const StageKernels* stages;
  void (*twiddle_transpose)(const TwiddleTransposeArguments&);
  int (*line_in_lane)(int lane);  ///< Lanes are in the order that costs the fewest shuffles.
};

struct KernelSet {
  Kernels f32;
  Kernels f64;
};

TILEFLY_DECLARE_FOR_EACH_SET(const KernelSet kernel_set)
TILEFLY_DECLARE_FOR_EACH_SET(const StageKernels f32_stages)
TILEFLY_DECLARE_FOR_EACH_SET(const StageKernels f64_stages)

const KernelSet& kernels_for(const cpu::InstructionSet& set);

}  // namespace tilefly::cpu_fft
