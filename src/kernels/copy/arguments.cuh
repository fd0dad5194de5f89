// What the host tells the copy kernels. Sizes come at run time, so the built-in instances serve every copy.
#pragma once

#include "kernels/common/language.cuh"

namespace tilefly::kernels::copy {

/// One more than an array has, for solvers that split an axis in two.
constexpr int max_axes = 9;

constexpr int threads = 256;

/// Loads that a thread has in flight; it takes this many of the smallest type to keep the bus busy.
constexpr int elements_per_thread = 8;
constexpr int block_elements = threads * elements_per_thread;

/// Indices below 2^quick_index_bits are divided by multiplying.
constexpr int quick_index_bits = 31;

struct CopyAxis {
  Int64 length;
  Int64 stride[2];  ///< Of the input and of the output, as is `origin`.
  Int64 origin[2];
  unsigned reciprocal;  ///< index / length = index * reciprocal >> shift
  int shift;
};

/// The axes from `begin` to `end`, fastest first, counted as one.
struct Group {
  Int64 length;
  int begin;
  int end;
};

struct CopyArguments {
  const void* in;
  void* out;
  CopyAxis axes[max_axes];

  /// A straight copy has only `along_output`. A transposing one works on tiles of that and `along_input`.
  Group along_output;
  Group along_input;
  Group outer;
  int output_side_bits;  ///< A tile's sides are powers of two, and it holds block_elements.
  int input_side_bits;
  unsigned output_tiles;
  unsigned input_tiles;
  bool is_matrix;  ///< Each side of a tile is one axis without origins, and no longer than a block has
                   ///< threads.

  double real_factor;
  double imaginary_factor;
  bool scales;   ///< If not, every bit is kept.
  bool aligned;  ///< Both arrays are, to the size of an element.
};

}  // namespace tilefly::kernels::copy
