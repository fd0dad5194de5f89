// The unpacked product in single precision on Hopper's tensor cores. Each value is split into three pieces
// (bf16_pieces.cuh). Of the nine products of pieces, the six largest are summed, and promoted to an ordinary
// sum after each slab. A slab that does not split is multiplied on the double-precision tensor cores instead.
//
// Blocks are persistent, and their warps are specialised. One warpgroup loads slabs (slab_feed.cuh), and a
// second splits b into shared memory. The others split their rows of a into registers, multiply, and store.
#pragma once

#include "kernels/gemm/bf16_pieces.cuh"
#include "kernels/gemm/dmma.cuh"
#include "kernels/gemm/slab_feed.cuh"
#include "kernels/gemm/wgmma.cuh"

namespace tilefly::kernels {

template <class Value, UnpackedShape Shape>
class Bf16x6 {
  static constexpr int parts = parts_of<Value>;
  static constexpr int consumers = Bf16x6Block(Shape, parts).consumers;
  static constexpr int notes_offset = Bf16x6Block(Shape, parts).notes_offset;
  static constexpr int warpgroup_warps = warpgroup_threads / warp_threads;
  static constexpr int steps = bf16x6_depth / fragment_side;
  static constexpr int groups = Shape.columns / fragment_side;

  using Ring = Stages<Value, Shape>;
  using Planes = PanelLayout<Shape.columns * parts, bf16x6_pieces, steps>;
  using Feed = SlabFeed<Value, Shape, notes_offset>;
  using SlabRing = typename Feed::SlabRing;
  using PlaneRing = BarrierRing<Bf16x6Block::plane_stages, notes_offset + Shape.stages * stage_notes_bytes,
                                stage_notes_bytes>;
  using Sums = FragmentSums<Value, float, warp_rows, Shape.columns>;
  using Pieces = RegisterMatrix[Planes::step_mmas][bf16x6_pieces];

  struct PlaneTag {
    float factor;    ///< The splitter's, or 0 if it failed.
    int is_unusual;  ///< Whether it failed, or b is large.
  };

 public:
  template <class Epilogue>
  TILEFLY_DEVICE_INLINE static void run(const PlainArguments& arguments, const Epilogue& epilogue) {
    if (Feed::is_idle(arguments)) return;
    if (thread_index() == 0) {
      Feed::initialize((1 + consumers) * warpgroup_warps);
      PlaneRing().initialize(1, consumers * warpgroup_warps);
    }
    sync_block();
    // The shuffle shows the compiler that a warp's threads agree.
    const int warpgroup = shuffle(warp_index() / warpgroup_warps, 0);
    if (warpgroup == 0) {
      shrink_registers<Bf16x6Block::loader_registers>();
      Feed::load(arguments);
    } else if (warpgroup == 1) {
      shrink_registers<Bf16x6Block::splitter_registers>();
      split_b(arguments.product);
    } else {
      grow_registers<Bf16x6Block(Shape, parts).consumer_registers>();
      consume(arguments.product, warpgroup - 2, epilogue);
    }
  }

 private:
  TILEFLY_DEVICE_INLINE static char* planes_of(const PlaneRing& planes) {
    constexpr int offset = Bf16x6Block(Shape, parts).planes_offset;
    return shared_memory() + offset + planes.stage() * Planes::step_bytes;
  }

  /// The warp's step of the groups of 8 columns from `First` on, a few at a time.
  template <int First = 0>
  TILEFLY_DEVICE_INLINE static void split_columns(const typename Ring::ReaderB& b, int slab_offset,
                                                  Splitter& splitter, char* slice) {
    constexpr int count = groups - First < 6 ? groups - First : 4;
    Splitter::Pair pairs[count];
    b.template read<count>(slab_offset, First * fragment_side, 0, pairs);
    unsigned pieces[count][bf16x6_pieces];
    splitter.split(pairs, pieces);
    TILEFLY_UNROLL
    for (int piece = 0; piece < bf16x6_pieces; ++piece) {
      unsigned words[count * parts];
      TILEFLY_UNROLL
      for (int index = 0; index < count; ++index) {
        const unsigned word = pieces[index][piece];
        // A complex column x + iy is the two real ones (x, -y) and (y, x).
        words[index * parts] = parts == 2 ? word ^ sign_bit : word;
        if constexpr (parts == 2) words[index * parts + 1] = pick_bytes(word, 0, 0x1032);
      }
      char* const to =
          slice + (piece * Planes::plane_bytes + First * parts * fragment_side * slice_line_bytes);
      store_matrices(to, words);
    }
    if constexpr (First + count < groups) split_columns<First + count>(b, slab_offset, splitter, slice);
  }

  /// Each warp takes one step of the slab.
  TILEFLY_DEVICE_INLINE static void split_b(const Product& product) {
    const int step = warp_index() % warpgroup_warps;
    const typename Ring::ReaderB b(product.b, 0, step);
    Splitter splitter;
    SlabRing slabs;
    PlaneRing planes;
    TILEFLY_KEEP_LOOP
    for (SlabTag tag{}; Feed::receive(slabs, tag); slabs.advance(), planes.advance()) {
      planes.wait_until_empty();
      split_columns(b, slabs.stage() * Ring::bytes + Ring::b_offset, splitter,
                    planes_of(planes) + step * Planes::slice_bytes);
      slabs.release();
      fence_shared_for_wgmma();
      // The votes show the compiler that the branches are uniform.
      const bool is_unusual = lanes_where(any_of_threads<warpgroup_threads>(1, splitter.is_unusual())) != 0;
      const bool failed =
          seldom(is_unusual) && lanes_where(any_of_threads<warpgroup_threads>(1, splitter.has_failed())) != 0;
      if (thread_index() % warpgroup_threads == 0) {
        planes.template tag<PlaneTag>() = {failed ? 0 : splitter.factor(), is_unusual ? 1 : 0};
        arrive_at(planes.full());
      }
      splitter.end_slab(failed);
    }
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE static void consume(const Product& product, int consumer, const Epilogue& epilogue) {
    const typename Ring::ReaderA a(product.a, (warp_index() - 2 * warpgroup_warps) * warp_rows, 0);
    wait_for_predecessor();
    Splitter splitter;
    SlabRing slabs;
    PlaneRing planes;
    const auto add_slab = [&](Sums& sums) {
      const int stage = slabs.stage() * Ring::bytes;
      Pieces pieces;
      split_a(a, stage, splitter, pieces);
      planes.wait_until_full();
      const PlaneTag b_tag = planes.template tag<PlaneTag>();
      float factor = b_tag.factor * splitter.factor();
      const bool is_unusual = lanes_where(splitter.is_unusual() || b_tag.is_unusual != 0) != 0;
      if (!is_unusual) slabs.release();
      Accumulator slab_sums;
      start_products(slab_sums, pieces, planes_of(planes));
      wgmma_wait<0>();
      fence_registers<Planes::lines / 2>(slab_sums);
      planes.release();
      bool a_failed = false;
      if (seldom(is_unusual)) {
        // Each warp has its own rows, so one whose a has failed only drops its sums.
        a_failed = lanes_where(splitter.has_failed()) != 0;
        if (a_failed || lanes_where(factor == 0) != 0 || has_infinity(slab_sums)) {
          multiply_in_double(a, typename Ring::ReaderB(product.b, 0, 0), stage, slab_sums);
          factor = 1;
        }
        slabs.release();
      }
      splitter.end_slab(a_failed);
      promote(slab_sums, factor, sums);
    };
    const auto advance = [&] {
      slabs.advance();
      planes.advance();
    };
    TILEFLY_KEEP_LOOP
    for (SlabTag tag{}; Feed::receive(slabs, tag);) {
      if (lanes_where(tag.rows > consumer * warpgroup_lines) == 0) {
        planes.wait_until_full();
        slabs.release();
        planes.release();
        advance();
        continue;
      }
      Sums sums;
      TILEFLY_KEEP_LOOP
      do {
        add_slab(sums);
        advance();
      } while (Feed::receive_more(slabs, tag));
      store(product, consumer, tag, sums, epilogue);
    }
  }

  TILEFLY_DEVICE_INLINE static void split_a(const typename Ring::ReaderA& a, int stage, Splitter& splitter,
                                            Pieces& matrices) {
    Splitter::Pair pairs[2 * steps];
    TILEFLY_UNROLL
    for (int step = 0; step < steps; ++step) a.template read<2>(stage, 0, step, pairs + 2 * step);
    unsigned pieces[2 * steps][bf16x6_pieces];
    splitter.split(pairs, pieces);
    TILEFLY_UNROLL
    for (int index = 0; index < 2 * steps; ++index) {
      TILEFLY_UNROLL
      for (int piece = 0; piece < bf16x6_pieces; ++piece)
        matrices[index / 4][piece].words[index % 4] = pieces[index][piece];
    }
  }

  /// The smallest terms come first, since the tensor cores cut each off at the size of the sum so far.
  TILEFLY_DEVICE_INLINE static void start_products(Accumulator& slab_sums, const Pieces& a,
                                                   const char* planes) {
    const SharedMatrix<Planes::slice_bytes> b(planes);
    wgmma_fence();
    TILEFLY_UNROLL
    for (int order = bf16x6_pieces - 1; order >= 0; --order) {
      TILEFLY_UNROLL
      for (int piece = 0; piece <= order; ++piece) {
        TILEFLY_UNROLL
        for (int mma = 0; mma < Planes::step_mmas; ++mma) {
          const bool is_first = order == bf16x6_pieces - 1 && piece == 0 && mma == 0;
          wgmma_bfloats<Planes::lines>(slab_sums, a[mma][piece],
                                       b + (mma * Planes::mma_bytes + (order - piece) * Planes::plane_bytes),
                                       is_first ? Accumulate::no : Accumulate::yes);
        }
      }
    }
    wgmma_commit();
  }

  /// In the whole warp.
  TILEFLY_DEVICE_INLINE static bool has_infinity(const Accumulator& slab_sums) {
    float largest = 0;
    TILEFLY_UNROLL
    for (int index = 0; index < Planes::lines / 2; ++index) largest = fmaxf(largest, fabsf(slab_sums[index]));
    return lanes_where(largest == same_bits<float>(float_infinity_bits)) != 0;
  }

  TILEFLY_DEVICE_INLINE static void promote(const Accumulator& slab_sums, float factor, Sums& sums) {
    TILEFLY_UNROLL
    for (int index = 0; index < Planes::lines / 2; ++index) {
      float& sum = sums.at[0][index / 4][index % 4];
      sum = fmaf(slab_sums[index], factor, sum);
    }
  }

  TILEFLY_DEVICE_INLINE static void multiply_in_double(const typename Ring::ReaderA& a,
                                                       const typename Ring::ReaderB& b, int stage,
                                                       Accumulator& slab_sums) {
    // As many sums at a time as the pieces of a had registers for.
    constexpr int batch = parts == 1 && groups % 3 == 0 ? 3 : 2 - groups % 2;
    TILEFLY_UNROLL
    for (int first = 0; first < groups; first += batch) {
      FragmentSums<Value, double, warp_rows, batch * fragment_side> exact;
      TILEFLY_KEEP_LOOP
      for (int step = 0; step < steps; ++step)
        add_dmma_step(exact, a, stage, b, stage + Ring::b_offset, step, first * fragment_side);
      TILEFLY_UNROLL
      for (int index = 0; index < batch * parts * 4; ++index) {
        slab_sums[first * parts * 4 + index] = static_cast<float>(exact.at[0][index / 4][index % 4]);
      }
    }
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE static void store(const Product& product, int consumer, OutputPlace tile,
                                          const Sums& sums, const Epilogue& epilogue) {
    constexpr int width = Bf16x6Block::output_columns / parts;
    constexpr int offset = Bf16x6Block(Shape, parts).outputs_offset;
    using Outputs = OutputTile<Value, Shape, warpgroup_lines, width, warpgroup_threads>;
    const Outputs outputs(product, offset + consumer * Outputs::bytes);
    const auto write = outputs.writer(0, warp_index() % warpgroup_warps * warp_rows, 0);
    const int first_row = consumer * warpgroup_lines;
    Value* to = static_cast<Value*>(tile.start) + first_row * product.c_row_stride;
    TILEFLY_KEEP_LOOP
    for (int first = 0; first < tile.columns; first += width, to += width * product.c_column_stride) {
      sync_threads<warpgroup_threads>(2 + consumer);
      TILEFLY_UNROLL
      for (int strip = 0; strip < Shape.columns; strip += width) {
        if (strip != first) continue;
        sums.for_each([&](int row, int column, Value sum) {
          if (column >= strip && column < strip + width) write(row, column - strip, sum);
        });
      }
      sync_threads<warpgroup_threads>(2 + consumer);
      outputs.store(
          {to, at_most(tile.rows - first_row, warpgroup_lines), at_most(tile.columns - first, width)},
          epilogue);
    }
  }
};

/// The body of a kernel.
template <class Value, UnpackedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_bf16x6(const PlainArguments& arguments, const Epilogue& epilogue) {
  Bf16x6<Value, Shape>::run(arguments, epilogue);
}

}  // namespace tilefly::kernels
