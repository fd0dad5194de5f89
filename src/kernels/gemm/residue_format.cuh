// The residue product as a Format of the pipeline; residue_layout.cuh has the idea.
#pragma once

#include "kernels/gemm/pipeline.cuh"
#include "kernels/gemm/residue_pack.cuh"

namespace tilefly::kernels {

struct ResidueFormat {
  using Layout = ResidueLayout;
  using Arguments = ResidueArguments;
  using Accumulator = IntegerAccumulator;

  static constexpr bool promotes = false;

  template <class Mma>
  TILEFLY_DEVICE_INLINE static void for_each_term(Mma mma) {
    mma(0, 0);
  }

  TILEFLY_DEVICE_INLINE static unsigned combine(unsigned /*promoted*/, unsigned others) { return others; }

  TILEFLY_DEVICE_INLINE static unsigned layers(const Arguments& arguments) {
    return static_cast<unsigned>(planes_of(arguments) * arguments.batch.length);
  }

  /// It leaves nothing for later.
  struct Unstored {};

  template <class... Unused>
  TILEFLY_DEVICE_INLINE static void store(const Unused&... /*unused*/) {}

  template <class MainLoop, class Epilogue>
  TILEFLY_DEVICE_INLINE static Unstored compute_tile(const Arguments& arguments, TileIndex tile,
                                                     const Consumer& consumer, MainLoop main_loop,
                                                     const Accumulator& sums, const Epilogue& /*epilogue*/) {
    main_loop();
    const int thread = consumer.warpgroup * warpgroup_threads + consumer.thread;
    if (arguments.stage == ResidueStage::magnitudes) {
      require_cosine(arguments, least_cosine(arguments, tile, thread, sums));
    } else {
      store_residues(arguments, tile, thread, sums);
    }
    return {};
  }

 private:
  static constexpr int words = sizeof(Accumulator) / sizeof(unsigned) / 4;

  /// Of the thread's pairs of lines. Lines of zeros have no error, whatever they meet.
  TILEFLY_DEVICE_INLINE static float least_cosine(const Arguments& arguments, TileIndex tile, int thread,
                                                  const Accumulator& sums) {
    const Product& product = arguments.product;
    const auto flatness = [&](const LineSummary* summaries, const PackedOperand& packed, Int64 lines,
                              Int64 line) {
      const LineSummary summary = summaries[tile.member / packed.sharing * lines + (line < lines ? line : 0)];
      return line < lines && (summary.flags & summary_is_zero) == 0 ? summary.flatness : 0;
    };
    const Int64 first_column =
        arguments.first_column + Int64{tile.column} * Layout::B::lines + thread % 4 * 2;
    float least[2] = {most_float, most_float};
    TILEFLY_UNROLL
    for (int index = 0; index < 2 * words; ++index) {
      const float column = flatness(arguments.b_summaries, arguments.b, product.b.lines,
                                    first_column + index / 2 * 8 + index % 2);
      TILEFLY_UNROLL
      for (int row = 0; row < 2; ++row) {
        const unsigned sum = sums[index / 2 * 4 + row * 2 + index % 2];
        if (column > 0) least[row] = fminf(least[row], column * static_cast<float>(sum));
      }
    }
    const float unit = magnitude_unit({.log_norm = 0, .flatness = 1, .flags = 0}, product.depth);
    const Int64 first_row =
        Int64{tile.row} * Layout::A::lines + thread / warp_threads * 16 + thread % warp_threads / 4;
    float cosine = 1;
    TILEFLY_UNROLL
    for (int row = 0; row < 2; ++row) {
      const float own = flatness(arguments.a_summaries, arguments.a, product.a.lines, first_row + 8 * row);
      if (own > 0) cosine = fminf(cosine, least[row] * own * unit * unit);
    }
    return cosine;
  }

  /// The words lie so that neighbouring threads of the rebuilding kernel get neighbouring rows.
  TILEFLY_DEVICE_INLINE static void store_residues(const Arguments& arguments, TileIndex tile, int thread,
                                                   const Accumulator& sums) {
    const Modulus modulus =
        arguments.moduli[tile.member / static_cast<unsigned>(arguments.batch.length) / arguments.parts];
    const auto reduced = [&](unsigned sum) {
      const unsigned rest = sum - multiply_high(sum, modulus.reciprocal) * modulus.value;
      return rest < rest - modulus.value ? rest : rest - modulus.value;
    };
    const Int64 number =
        (Int64{tile.member} * arguments.b.panel_count + tile.column) * arguments.a.panel_count + tile.row;
    unsigned* const to =
        arguments.residues + number * residue_tile_words + thread % 4 * rebuild_threads + thread / 4 * 4;
    TILEFLY_UNROLL
    for (int first = 0; first < words; first += 4) {
      PackedSlice four;
      TILEFLY_UNROLL
      for (int word = 0; word < 4; ++word) {
        const unsigned* const own = sums + 4 * (first + word);
        four.values[word] = word_of_bytes(reduced(own[0]), reduced(own[1]), reduced(own[2]), reduced(own[3]));
      }
      store_whole(to + first * rebuild_threads, four);
    }
  }

  static constexpr float most_float = 0x1p127F;
};

}  // namespace tilefly::kernels
